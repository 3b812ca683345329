/** The SQL that makes the ledger's tables, as part of the schema's first version. */
export const LEDGER_TABLES = "";

/** The database's copy of every replica's ledger. docs/reference/evidence.md describes it. */
export const LEDGER_TABLES = `
CREATE TABLE toolclad.ledger_chains (
  id text PRIMARY KEY,
  previous text,
  replica text NOT NULL,
  dir text NOT NULL,
  head_seq bigint NOT NULL DEFAULT 0,
  head_hash text NOT NULL DEFAULT repeat('0', 64),
  pruned_through bigint NOT NULL DEFAULT 0,
  began_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  seen_at timestamptz NOT NULL DEFAULT now(),
  stopped boolean NOT NULL DEFAULT false,
  continued_as text,
  shared_through bigint NOT NULL DEFAULT 0,
  dropped_at timestamptz
);

-- Each chain names the one before it, and this row names the newest, so that none can go unnoticed.
CREATE TABLE toolclad.ledger_newest (id text);
INSERT INTO toolclad.ledger_newest VALUES (NULL);

CREATE TABLE toolclad.ledger_records (
  chain text COLLATE "C" NOT NULL,
  seq bigint NOT NULL,
  line bytea NOT NULL,
  PRIMARY KEY (chain, seq)
);
`;

/** A command that sets a handler is not stopped by SIGHUP. */
export const hangUp: { handler?: () => void } = {};

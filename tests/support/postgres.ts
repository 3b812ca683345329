import { join } from "node:path";
import { freePort } from "./mock_server.ts";
import { findProgram, testUnless } from "./needs.ts";
import { eventually } from "./project.ts";

function findServerFolder() {
  try {
    return [...Deno.readDirSync("/usr/lib/postgresql")]
      .sort((a, b) => Number(b.name) - Number(a.name))
      .map(({ name }) => `/usr/lib/postgresql/${name}/bin`)
      .find((dir) => findProgram(`${dir}/initdb`));
  } catch {
    return undefined;
  }
}

const BIN = findServerFolder();
const NOBODY = 65534;

/** A test that needs Debian's PostgreSQL, and perhaps other programs. */
export function testWithPostgres(
  programs: string[],
  name: string,
  body: (context: Deno.TestContext) => Promise<void>,
) {
  const missing = ["psql", ...programs].filter((program) => !findProgram(program));
  testUnless(BIN ? missing : ["postgresql", ...missing], name, body);
}

async function output(program: string, options: Deno.CommandOptions) {
  const { success, stdout, stderr } = await new Deno.Command(program, options).output();
  if (!success) throw new Error(`${program} failed: ${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout).trim();
}

/**
 * A PostgreSQL server on loopback, in a temporary folder. Declare it with `await using`.
 * `user` owns `database` and is no superuser; `sql` runs as that user and returns bare rows.
 */
export async function startPostgres() {
  const dir = Deno.makeTempDirSync({ dir: "/tmp", prefix: "toolclad-postgres-" });
  // The server refuses to run as root.
  const account = Deno.uid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (Deno.uid() === 0) Deno.chownSync(dir, NOBODY, NOBODY);
  const common = { ...account, cwd: dir, clearEnv: true };
  const [host, port, data] = ["127.0.0.1", freePort(), join(dir, "data")];
  const [user, password, database] = ["clad_user", "tr0ub4dor-horse", "clad_db"];

  await output(`${BIN}/initdb`, {
    ...common,
    args: ["-D", data, "-U", "admin", "-E", "UTF8", "--no-locale", "--no-sync"]
      .concat("--auth-local=trust", "--auth-host=scram-sha-256"),
  });
  const server = new Deno.Command(`${BIN}/postgres`, {
    ...common,
    args: ["-D", data, "-h", host, "-p", `${port}`, "-k", dir, "-F"],
    stdout: "null",
    stderr: "null",
  }).spawn();
  const stop = async () => {
    try {
      server.kill("SIGQUIT");
    } catch { /* It has already gone. */ }
    await server.status;
    Deno.removeSync(dir, { recursive: true });
  };
  const psql = (env: Record<string, string>, ...statements: string[]) =>
    output(`${BIN}/psql`, {
      clearEnv: true,
      env,
      args: ["-XAtq", "-v", "ON_ERROR_STOP=1", ...statements.flatMap((text) => ["-c", text])],
    });

  const admin = { PGHOST: dir, PGPORT: `${port}`, PGUSER: "admin", PGDATABASE: "postgres" };
  try {
    await eventually(() => psql(admin, "SELECT 1").catch(() => ""), "PostgreSQL to start");
    await psql(
      admin,
      `CREATE ROLE ${user} LOGIN PASSWORD '${password}'`,
      `CREATE DATABASE ${database} OWNER ${user}`,
    );
  } catch (error) {
    await stop();
    throw error;
  }
  const env = {
    PGHOST: host,
    PGPORT: `${port}`,
    PGUSER: user,
    PGPASSWORD: password,
    PGDATABASE: database,
  };
  return {
    host,
    port,
    user,
    password,
    database,
    /** The connection, as libpq's variables. */
    env,
    url: `postgresql://${user}:${password}@${host}:${port}/${database}`,
    sql: (...statements: string[]) => psql(env, ...statements),
    /** Runs statements in the same database as its superuser. */
    admin: (...statements: string[]) => psql({ ...admin, PGDATABASE: database }, ...statements),
    [Symbol.asyncDispose]: stop,
  };
}

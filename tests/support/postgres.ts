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

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;
export type Database = Awaited<ReturnType<Postgres["newDatabase"]>>;

/**
 * A PostgreSQL server on loopback, in a temporary folder. Declare it with `await using`.
 * `user` owns `database` and is no superuser; `sql` runs as that user and returns bare rows.
 * `settings` are the server's own. Unless they say otherwise, it does not wait for the disk.
 */
export async function startPostgres(settings: Record<string, string> = {}) {
  const dir = Deno.makeTempDirSync({ dir: "/tmp", prefix: "toolclad-postgres-" });
  // The server refuses to run as root.
  const account = Deno.uid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (Deno.uid() === 0) Deno.chownSync(dir, NOBODY, NOBODY);
  const common = { ...account, cwd: dir, clearEnv: true };
  const [host, port, data] = ["127.0.0.1", freePort(), join(dir, "data")];
  const [user, password] = ["clad_user", "tr0ub4dor-horse"];

  const psql = (env: Record<string, string>, ...statements: string[]) =>
    output(`${BIN}/psql`, {
      clearEnv: true,
      env,
      args: ["-XAtq", "-v", "ON_ERROR_STOP=1", ...statements.flatMap((text) => ["-c", text])],
    });
  const admin = { PGHOST: dir, PGPORT: `${port}`, PGUSER: "admin", PGDATABASE: "postgres" };

  let server: Deno.ChildProcess | undefined;
  async function start() {
    const flags = Object.entries({ fsync: "off", ...settings })
      .flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    server ??= new Deno.Command(`${BIN}/postgres`, {
      ...common,
      args: ["-D", data, "-h", host, "-p", `${port}`, "-k", dir, ...flags],
      stdout: "null",
      stderr: "null",
    }).spawn();
    await eventually(() => psql(admin, "SELECT 1").catch(() => ""), "PostgreSQL to start");
  }
  async function stop(how: "orderly" | "crash" = "orderly") {
    try {
      server?.kill(how === "crash" ? "SIGQUIT" : "SIGINT");
    } catch { /* It has already gone. */ }
    await server?.status;
    server = undefined;
  }
  async function remove() {
    await stop("crash");
    Deno.removeSync(dir, { recursive: true });
  }

  let databases = 0;
  async function newDatabase(database = `clad_db_${++databases}`) {
    await psql(admin, `CREATE DATABASE ${database} OWNER ${user}`);
    const env = {
      PGHOST: host,
      PGPORT: `${port}`,
      PGUSER: user,
      PGPASSWORD: password,
      PGDATABASE: database,
    };
    return {
      database,
      /** The connection, as libpq's variables. */
      env,
      url: `postgresql://${user}:${password}@${host}:${port}/${database}`,
      sql: (...statements: string[]) => psql(env, ...statements),
      /** Runs statements in the same database as its superuser. */
      admin: (...statements: string[]) => psql({ ...admin, PGDATABASE: database }, ...statements),
    };
  }

  try {
    await output(`${BIN}/initdb`, {
      ...common,
      args: ["-D", data, "-U", "admin", "-E", "UTF8", "--no-locale", "--no-sync"]
        .concat("--auth-local=trust", "--auth-host=scram-sha-256"),
    });
    await start();
    await psql(admin, `CREATE ROLE ${user} LOGIN PASSWORD '${password}'`);
    return {
      host,
      port,
      user,
      password,
      ...await newDatabase("clad_db"),
      /** Another empty database of the same user, which costs far less than another server. */
      newDatabase,
      /** Ends the server and its connections. After a crash, the next start replays its log. */
      stop,
      /** Starts it again, on the same port and with the same data. */
      start,
      /** The process that all of the server's others descend from, while it runs. */
      pid: () => server?.pid,
      [Symbol.asyncDispose]: remove,
    };
  } catch (error) {
    await remove();
    throw error;
  }
}

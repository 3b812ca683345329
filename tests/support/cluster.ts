/** A real Kubernetes API server on loopback. It has no kubelet, so no pod ever runs. */
import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { CLUSTER_BIN, missingClusterTools } from "../../scripts/build/cluster_tools.ts";
import { outputOf } from "./cli.ts";
import { freePort } from "./mock_server.ts";
import { findProgram, testUnless } from "./needs.ts";
import { eventually, tempProject } from "./project.ts";

export { CLUSTER_BIN };

/** A test that needs what scripts/install_cluster.ts installs, and perhaps system programs. */
export function testWithCluster(
  programs: string[],
  name: string,
  body: (context: Deno.TestContext) => Promise<void>,
) {
  const missing = programs.filter((program) => !findProgram(program));
  const tools = missingClusterTools().length > 0 ? ["scripts/install_cluster.ts"] : [];
  testUnless([...tools, ...missing], name, body);
}

const TOKENS = 'admin-token,admin,1,"system:masters"\nguest-token,guest,2\n';

/** The context `guest` may do nothing. */
const kubeconfigFor = (server: string, authority: string) => ({
  apiVersion: "v1",
  kind: "Config",
  "current-context": "admin",
  clusters: [{ name: "test", cluster: { server, "certificate-authority": authority } }],
  users: ["admin", "guest"].map((name) => ({ name, user: { token: `${name}-token` } })),
  contexts: [
    { name: "admin", context: { cluster: "test", user: "admin" } },
    { name: "guest", context: { cluster: "test", user: "guest", namespace: "shop" } },
  ],
});

/** Declare it with `await using`. `home` holds its `.kube/config`. */
export async function startCluster({ controllers = true, flags = {} } = {}) {
  const folder = tempProject({ "tokens.csv": TOKENS });
  const [etcd, peer, origin] = ["http", "http", "https"]
    .map((scheme) => `${scheme}://127.0.0.1:${freePort()}`);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = folder.write("account.key", privateKey.export({ type: "sec1", format: "pem" }));
  const certificate = folder.path("home/certs/apiserver.crt");
  const config = JSON.stringify(kubeconfigFor(origin, certificate));
  const kubeconfig = folder.write("home/.kube/config", config, 0o600);
  const env = { HOME: folder.path("home"), KUBECONFIG: kubeconfig };
  const command = (program: string, args: string[], options: Deno.CommandOptions) =>
    new Deno.Command(join(CLUSTER_BIN, program), { args, env, clearEnv: true, ...options }).spawn();

  const servers: Deno.ChildProcess[] = [];
  const serve = (program: string, flags: Record<string, string | boolean>) => {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    servers.push(command(program, args, { stdin: "null", stdout: "null", stderr: "null" }));
  };
  const client = (program: string) => async (args: string[], input?: object) => {
    const child = command(program, args, { stdin: "piped", stdout: "piped", stderr: "piped" });
    const writing = new Blob([JSON.stringify(input) ?? ""]).stream().pipeTo(child.stdin);
    const [{ code, stdout, stderr }] = await Promise.all([
      outputOf(child),
      writing.catch(() => {}),
    ]);
    if (code !== 0) throw new Error(`${program} ${args.join(" ")}: ${stderr}`);
    return stdout;
  };
  const kubectl = client("kubectl");
  const stop = async () => {
    for (const server of servers) {
      try {
        server.kill("SIGKILL");
      } catch { /* It has already gone. */ }
      await server.status;
    }
    folder[Symbol.dispose]();
  };

  serve("etcd", {
    "data-dir": folder.path("etcd"),
    "listen-client-urls": etcd,
    "advertise-client-urls": etcd,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    "unsafe-no-fsync": true,
  });
  serve("kube-apiserver", {
    "etcd-servers": etcd,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": new URL(origin).port,
    "endpoint-reconciler-type": "none",
    "cert-dir": folder.path("home/certs"),
    "token-auth-file": folder.path("tokens.csv"),
    "authorization-mode": "RBAC",
    "service-account-key-file": key,
    "service-account-signing-key-file": key,
    "service-account-issuer": origin,
    "service-cluster-ip-range": "10.0.0.0/24",
    "disable-admission-plugins": "ServiceAccount",
    ...flags,
  });
  const ready = async () => {
    await new Promise((resolve) => setTimeout(resolve, 300));
    return await kubectl(["get", "--raw=/readyz"]).catch(() => "");
  };
  try {
    // On a busy machine it can take longer than one wait.
    await eventually(ready).catch(() => eventually(ready, "the API server to start"));
  } catch (error) {
    await stop();
    throw error;
  }
  if (controllers) {
    serve("kube-controller-manager", {
      kubeconfig,
      "secure-port": "0",
      "leader-elect": false,
      controllers: "deployment,replicaset,statefulset",
    });
  }
  return {
    origin,
    token: "admin-token",
    /** The server's certificate, which is also its authority, and its key. */
    certificate,
    certificateKey: folder.path("home/certs/apiserver.key"),
    home: env.HOME,
    kubeconfig,
    write: folder.write,
    kubectl,
    helm: client("helm"),
    apply: (...items: object[]) =>
      kubectl(["apply", "--validate=false", "-f", "-"], { apiVersion: "v1", kind: "List", items }),
    [Symbol.asyncDispose]: stop,
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

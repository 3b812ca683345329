import type { TempProject } from "./project.ts";

/** Makes `ca.pem`, and `server` and `client` as `.pem` and `.key`, in a project. Needs openssl. */
export function makeCertificates(project: TempProject, client = "/CN=client") {
  const request = (name: string, subject: string, ...more: string[]) => {
    const args = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
      .concat(
        "-days",
        "2",
        "-subj",
        subject,
        "-keyout",
        `${name}.key`,
        "-out",
        `${name}.pem`,
        more,
      );
    const { success, stderr } = new Deno.Command("openssl", { args, cwd: project.dir })
      .outputSync();
    if (!success) throw new Error(new TextDecoder().decode(stderr));
  };
  const signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];
  request("ca", "/CN=test authority");
  request("server", "/CN=server", ...signed, "-addext", "subjectAltName=IP:127.0.0.1");
  request("client", client, ...signed, "-addext", "extendedKeyUsage=clientAuth");
}

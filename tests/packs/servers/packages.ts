import assert from "node:assert/strict";
import type { Agent } from "./agent.ts";
import type { Machine } from "./machine.ts";

/** Packages are only entered in the database; the files that they list are the host's own. */
const FILES = "/bin/sleep '/etc/my [1].conf'";

const MAKE_DEBS = `
mkdir -p /var/lib/dpkg/updates /var/lib/apt/lists/partial /var/cache/apt/archives/partial \
  /etc/apt/apt.conf.d /etc/apt/preferences.d /etc/apt/sources.list.d /var/debs/root
cd /var/debs
deb() {
  name=$1 version=$2; shift 2; rm -rf tree; mkdir -m 755 tree tree/DEBIAN
  for file; do mkdir -p "tree\${file%/*}"; touch "tree$file"; done
  printf 'Package: %s\\nVersion: %s\\nArchitecture: all\\nMaintainer: -\\nDescription: -\\n' \
    $name $version > tree/DEBIAN/control
  dpkg-deb -Znone --build tree $name-$version.deb
}
deb nap 1:1.10-1 ${FILES}; deb nap 1:1.11-1; deb libnap++ 2-1 /etc/other; deb half 3-1
dpkg --instdir=root --admindir=/var/lib/dpkg --install nap-1:1.10-1.deb libnap++-2-1.deb
dpkg --instdir=root --admindir=/var/lib/dpkg --unpack half-3-1.deb
{ dpkg-deb --field nap-1:1.11-1.deb; echo 'Filename: nap.deb'; echo 'Size: 1'; } > Packages
echo 'deb [trusted=yes] file:/var/debs ./' > /etc/apt/sources.list`;

const MAKE_RPMS = `
rm /var/lib/dpkg/status; mkdir -p /etc/rpm /etc/yum.repos.d /var/rpms; cd /var/rpms
echo '%_dbpath /var/lib/rpm' > /etc/rpm/macros
rpm_of() {
  name=$1 epoch=$2 version=$3; shift 3
  { printf 'Name: %s\\nVersion: %s\\nRelease: 1\\nBuildArch: noarch\\n' $name $version
    [ -z "$epoch" ] || echo "Epoch: $epoch"
    printf 'Summary: -\\nLicense: MIT\\nAutoReqProv: no\\n%%description\\n%%install\\n'
    for file; do printf 'install -D /dev/null "%%{buildroot}%s"\\n' "$file"; done
    echo %files; [ $# = 0 ] || echo '/*/*'
  } > spec
  rpmbuild --quiet -bb --define '_topdir /var/rpms' --define '_tmppath /var/rpms' \
    --define '__os_install_post %nil' spec
}
rpm_of nap 1 1.10 ${FILES}; rpm_of libnap++ '' 2 /etc/other
rpm --install --justdb --ignoresize --nodeps RPMS/noarch/*.rpm
rpm_of nap 1 1.11; createrepo_c --quiet RPMS
printf '[updates]\\nname=-\\nbaseurl=file:///var/rpms/RPMS\\n' > /etc/yum.repos.d/updates.repo
mkdir -p /etc/dnf/vars; echo 1 > /etc/dnf/vars/releasever`;

const MANAGERS = [
  {
    name: "dpkg",
    make: MAKE_DEBS,
    architecture: "all",
    source: "unknown",
    refresh: "apt-get -o APT::Sandbox::User=root update",
    age: "touch -h -d '9 days ago' /var/lib/apt/lists /var/lib/apt/lists/*",
  },
  {
    name: "rpm",
    make: MAKE_RPMS,
    architecture: "noarch",
    source: "updates",
    refresh: "dnf makecache",
    age: "find /var/cache/dnf -exec touch -d '9 days ago' {} +",
  },
];

export async function checkPackages(t: Deno.TestContext, machine: Machine, { ask, fails }: Agent) {
  await t.step("a machine with no package database", async () => {
    machine.write("etc/rpm/macros", "%_dbpath /var/lib/rpm\n");
    await fails("packages.installed", { name: "nap" }, /neither dpkg nor rpm/);
    await fails("packages.owner", { path: "/bin/sleep" }, /neither dpkg nor rpm/);
  });
  await machine.sh("touch '/etc/my [1].conf' '/etc/my 1.conf'; ln -s /usr/bin/sleep /run/nap");

  for (const { name, make, architecture, source, refresh, age } of MANAGERS) {
    await machine.sh(make);
    const nap = { name: "nap", version: "1:1.10-1", architecture, state: "installed" };
    const library = { ...nap, name: "libnap++", version: "2-1" };

    await t.step(`${name}: installed versions`, async () => {
      const installed = async (name) => (await ask("packages.installed", { name })).packages;
      assert.deepEqual(await installed("nap"), [nap]);
      assert.deepEqual(await installed("*nap*"), [library, nap]);
      assert.deepEqual(await installed("na"), []);
      if (name === "dpkg") assert.equal((await installed("half"))[0].state, "unpacked");
    });

    await t.step(`${name}: a file's package`, async () => {
      const owners = async (path) => (await ask("packages.owner", { path })).packages;
      for (const path of ["/bin/sleep", "/usr/bin/sleep", "/run/nap", "/etc/my [1].conf"]) {
        assert.deepEqual(await owners(path), [nap], path);
      }
      assert.deepEqual(await owners("/etc/my 1.conf"), []);
      if (name === "dpkg") assert.deepEqual(await owners("/etc/"), [library, nap]);
      await fails("packages.owner", { path: "/etc/*" }, /No such file/);
    });

    await t.step(`${name}: updates`, async () => {
      await fails("packages.updates", {}, /have not been downloaded/);
      await machine.sh(refresh);
      const update = { name: "nap", architecture, installed: "1:1.10-1", available: "1:1.11-1" };
      const expected = { updates: [{ ...update, source }], total: 1 };
      assert.deepEqual(await ask("packages.updates"), expected);
      await machine.sh(age);
      assert.deepEqual(await ask("packages.updates", {}, /more than a week old/), expected);
    });
  }
}

import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { Failure } from "../../engine/failure.ts";
import { parseAddress } from "../../engine/ledger/postgres/address.ts";
import { Connection } from "../../engine/ledger/postgres/connection.ts";
import { Cluster, PASSWORD } from "../support/cluster.ts";

const ODD = "p@ss:/?#&= '\\%é";
const SEEN = `SELECT concat_ws(' ', current_user, current_database(), host(inet_server_addr()), ssl, client_dn,
  current_setting('work_mem')) AS seen FROM pg_stat_ssl WHERE pid = pg_backend_pid()`;
const IPV6 = Object.values(networkInterfaces()).some((each) => each.some(({ address }) => address === "::1"));

let cluster: Cluster;
let home: string;
const file = (name) => join(cluster.folder, name);

beforeAll(async () => {
  cluster = await Cluster.create();
  home = file("home");
  const openssl = (words) => cluster.run("/usr/bin/openssl", ...words.split(" "));
  const issue = (name, subject, more = "") =>
    openssl(
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${subject} -keyout ${name}.key -out ${name}.crt${more}`,
    );
  const signed = " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
  issue("ca", "ours");
  issue("other", "theirs");
  issue("data/server", "127.0.0.1", `${signed} -addext subjectAltName=DNS:db.test,DNS:*.pool.test`);
  issue("client", "holder", signed);
  openssl("pkey -in client.key -aes256 -passout pass:phrase -out locked.key");
  writeFileSync(file("index"), "");
  cluster.run("/bin/cp", "index", "revoked");
  writeFileSync(file("ca.cnf"), "[ca]\ndefault_ca=c\n[c]\ndatabase=revoked\ndefault_md=sha256\ndefault_crl_days=2\n");
  for (const step of ["-gencrl -out none.crl", "-revoke data/server.crt", "-gencrl -out server.crl"])
    openssl(`ca -config ca.cnf -cert ca.crt -keyfile ca.key ${step}`);
  cpSync(file("client.key"), file("open.key"));
  chmodSync(file("open.key"), 0o644);
  cluster.sql(
    cluster.database(),
    `CREATE USER plain; CREATE USER secure; CREATE USER holder; CREATE USER "o dd" PASSWORD '${ODD.replace("'", "''")}'`,
  );
  const rules = ["hostnossl all plain all trust", "hostssl all secure all trust", "hostssl all holder all cert"];
  const rest = [
    "host all plain,secure,holder all reject",
    "host all all all scram-sha-256",
    "local all all scram-sha-256",
  ];
  writeFileSync(file("data/pg_hba.conf"), [...rules, ...rest].join("\n"));
  cluster.configure("ssl = on", `ssl_ca_file = '${file("ca.crt")}'`, `unix_socket_directories = '${cluster.folder}'`);
  if (IPV6) cluster.configure("listen_addresses = '127.0.0.1,::1'");
  cluster.stop();
  cluster.start();
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => cluster.remove());

const filled = (text) =>
  text
    .replaceAll("PORT", cluster.port)
    .replaceAll("PW", PASSWORD)
    .replaceAll("%DIR", encodeURIComponent(cluster.folder))
    .replaceAll("DIR", cluster.folder);

/** Variables are in capitals. Any other name is a file in the home folder: a copy of one of the cluster's, or this text. */
function arrange(setting) {
  rmSync(home, { recursive: true, force: true });
  mkdirSync(join(home, ".postgresql"), { recursive: true });
  const env = { HOME: home, PGSYSCONFDIR: home };
  for (const [name, value] of Object.entries(setting)) {
    if (/^[A-Z_]+$/.test(name)) env[name] = filled(value);
    else if (value.includes("\n"))
      writeFileSync(join(home, name), filled(value), { mode: name === "open" ? 0o644 : 0o600 });
    else cpSync(file(value), join(home, name));
  }
  for (const name of Object.keys(process.env)) if (/^(PG|SSL_CERT)/.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return env;
}

async function seenBy(address) {
  let connection: Connection | undefined;
  try {
    connection = new Connection(parseAddress(address));
    return (await connection.query(SEEN))[0].seen;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    expect(error.message).not.toContain(PASSWORD);
    return undefined;
  } finally {
    connection?.close();
  }
}

const URI = "postgres://team:PW@127.0.0.1:PORT/db1";
const AT = "host=127.0.0.1 port=PORT dbname=db1";
const NAMED = "hostaddr=127.0.0.1 port=PORT dbname=db1 user=secure sslmode=verify-full sslrootcert=DIR/ca.crt";
const HOLDER = `${AT} user=holder sslcert=DIR/client.crt`;
const ROOT = ".postgresql/root.crt";
const SERVICES =
  "# Ours\n[other]\nport=1\n[shop]\nhost=127.0.0.1\nport=PORT\nuser=plain\nuser=secure\ndbname=postgres\n";

const CONNECTS = [
  [URI],
  ...["disable", "allow", "prefer", "require"].flatMap((mode) => [
    [`${URI}?sslmode=${mode}`],
    [URI, { PGSSLMODE: mode }],
  ]),
  [`${AT} user=plain`],
  [`${AT} user=secure sslmode=allow`],
  [`${URI}?ssl=true`],
  [URI, { [ROOT]: "other.crt" }],
  [`${URI}?sslmode=require&sslrootcert=DIR/missing`],
  [`${URI}?sslmode=verify-ca`, { [ROOT]: "ca.crt" }],
  [URI, { PGSSLMODE: "verify-full", PGSSLROOTCERT: "DIR/ca.crt", PGSSLCRL: "DIR/none.crl" }],
  [`${NAMED} host=db.test`],
  [`${NAMED} host=a.pool.test sslsni=0`],
  [`${NAMED} host=wrong.test sslmode=verify-ca`],
  [`${HOLDER} sslkey=DIR/client.key`],
  [`${HOLDER} sslkey=DIR/locked.key sslpassword=phrase`],
  [`${AT} user=holder`, { ".postgresql/postgresql.crt": "client.crt", ".postgresql/postgresql.key": "client.key" }],
  [`${URI}?channel_binding=require&ssl_max_protocol_version=TLSv1.2`],
  ["postgresql://team:PW@127.0.0.1:1,127.0.0.1:PORT/db1?target_session_attrs=read-write"],
  [`${URI}?target_session_attrs=prefer-standby&connect_timeout=10`],
  [`${URI}?target_session_attrs=read-only&options=-c%20default_transaction_read_only%3Don`],
  ["host=DIR/none,DIR port=PORT user=team password=PW dbname=db1 sslmode=verify-full"],
  ["postgres://team:PW@/db1?host=DIR&port=PORT"],
  ["postgres://team:PW@%DIR:PORT/db1"],
  [
    "postgres://",
    {
      PGHOST: "DIR",
      PGPORT: "PORT",
      PGUSER: "team",
      PGPASSWORD: "PW",
      PGDATABASE: "db1",
      PGOPTIONS: "-c work_mem=7MB",
    },
  ],
  [`postgres://o%20dd:${encodeURIComponent(ODD)}@127.0.0.1:PORT/db%31`],
  [` host = 127.0.0.1\tport=PORT dbname='db1' user=o\\ dd password='${ODD.replace(/['\\]/g, "\\$&")}'`],
  ["service=shop dbname=db1", { ".pg_service.conf": SERVICES, PGUSER: "team" }],
  ["postgres://", { "pg_service.conf": SERVICES, PGSERVICE: "shop" }],
  ["postgres:///?service=shop", { mine: SERVICES, PGSERVICEFILE: "DIR/home/mine" }],
  [
    `${AT} user='o dd'`,
    { ".pgpass": `#*:*:*:*:no\n*:1:*:*:no\n127.0.0.1:PORT:*:o dd:${ODD.replace(/[:\\]/g, "\\$&")}\r\n` },
  ],
  [`${AT} user=team passfile=DIR/home/mine`, { mine: "*:*:db1:team:PW\n" }],
  ...(IPV6 ? [["postgres://team:PW@[::1]:PORT/db1"], ["host=::1 port=PORT dbname=db1 user=secure"]] : []),
];

const REFUSED = [
  [`${AT} user=plain sslmode=require`],
  [`${AT} user=plain`, { PGREQUIRESSL: "1" }],
  [`${AT} user=secure sslmode=disable`],
  [`${URI}?sslmode=require`, { [ROOT]: "other.crt" }],
  ...["verify-ca", "verify-full", "verify"].map((mode) => [`${URI}?sslmode=${mode}`]),
  [`${NAMED} host=db.test sslcrl=DIR/server.crl`],
  [`${NAMED} host=wrong.test`],
  [`${NAMED} host=a.b.pool.test`],
  [`${AT} user=holder`],
  [`${HOLDER} sslkey=DIR/open.key`],
  [`${HOLDER} sslkey=DIR/locked.key sslpassword=wrong`],
  [`${AT} user=secure channel_binding=require`],
  [`${URI}?channel_binding=require&sslmode=disable`],
  [`${URI}?gssencmode=require`],
  [`${URI}?target_session_attrs=standby`],
  [`${URI}?target_session_attrs=read-write`, { PGOPTIONS: "-c default_transaction_read_only=on" }],
  ["host=127.0.0.1,DIR port=PORT user=team password=PW dbname=db1 sslmode=verify-ca"],
  [`${AT} port=PORT,PORT user=plain`],
  [`${URI}?sslmod=require`],
  [`${AT} user=plain service=missing`],
  [`${AT} user=team`, { open: "*:*:*:*:PW\n", PGPASSFILE: "DIR/home/open" }],
];

test.each(
  [...CONNECTS.map((each) => [true, ...each]), ...REFUSED.map((each) => [false, ...each])].map(
    ([connects, address, setting = {}]) => [address, setting, connects],
  ),
)("%s with %j ends as it does for psql", async (typed, setting, connects) => {
  const [address, env] = [filled(typed), arrange(setting)];
  const psql = spawnSync(join(cluster.programs, "psql"), ["-XAtwc", SEEN, address], { env, encoding: "utf8" });
  expect(psql.status === 0, psql.stderr).toBe(connects);
  expect(await seenBy(address)).toBe(psql.stdout.trim() || undefined);
  if (!connects) return;
  // What a clone remembers leads to the same place.
  const { shown, given } = parseAddress(address);
  expect(shown).not.toMatch(/made-up|p@ss|p%40ss|phrase/);
  expect(parseAddress(shown, true).given).toEqual({ ...given, password: undefined, sslpassword: undefined });
});

test.each([
  [`${URI}?sslrootcert=system`, { SSL_CERT_FILE: "DIR/ca.crt" }, true],
  [`${URI}?sslrootcert=system`, {}, false],
  [`${URI}?sslrootcert=system&sslmode=require`, { SSL_CERT_FILE: "DIR/ca.crt" }, false],
  [`${URI}?require_auth=scram-sha-256&load_balance_hosts=random`, {}, true],
  [`${URI}?require_auth=!scram-sha-256`, {}, false],
  [`${AT} user=plain require_auth=scram-sha-256`, {}, false],
  [`${HOLDER} sslkey=DIR/client.key sslcertmode=disable`, {}, false],
])("%s with %j ends as psql 16 says", async (typed, setting, connects) => {
  arrange(setting);
  expect((await seenBy(filled(typed))) !== undefined).toBe(connects);
});

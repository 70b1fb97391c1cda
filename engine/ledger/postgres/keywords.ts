/** Each of libpq's connection keywords, with the variable that gives its default. */
export const VARIABLES = {
  host: "PGHOST",
  hostaddr: "PGHOSTADDR",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  passfile: "PGPASSFILE",
  service: "PGSERVICE",
  servicefile: "PGSERVICEFILE",
  options: "PGOPTIONS",
  application_name: "PGAPPNAME",
  fallback_application_name: "",
  connect_timeout: "PGCONNECT_TIMEOUT",
  keepalives: "",
  keepalives_idle: "",
  target_session_attrs: "PGTARGETSESSIONATTRS",
  load_balance_hosts: "PGLOADBALANCEHOSTS",
  require_auth: "PGREQUIREAUTH",
  channel_binding: "PGCHANNELBINDING",
  sslmode: "PGSSLMODE",
  requiressl: "PGREQUIRESSL",
  sslnegotiation: "PGSSLNEGOTIATION",
  sslrootcert: "PGSSLROOTCERT",
  sslcrl: "PGSSLCRL",
  sslcrldir: "PGSSLCRLDIR",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslpassword: "",
  sslcertmode: "PGSSLCERTMODE",
  sslsni: "PGSSLSNI",
  ssl_min_protocol_version: "PGSSLMINPROTOCOLVERSION",
  ssl_max_protocol_version: "PGSSLMAXPROTOCOLVERSION",
  gssencmode: "PGGSSENCMODE",
  requirepeer: "PGREQUIREPEER",
} as const;

export type Keyword = keyof typeof VARIABLES;
export type Parameters = Partial<Record<Keyword, string>>;

/** Those of libpq, and then of Node's driver, that are accepted and change nothing here. */
const WITHOUT_EFFECT = new RegExp(
  "^(client_encoding|keepalives_(interval|count)|tcp_user_timeout|ssl(compression|keylogfile)|krbsrvname|gss(lib|delegation)" +
    "|m(in|ax)_protocol_version|oauth_(issuer|scope|client_(id|secret))|scram_(client|server)_key" +
    "|uselibpqcompat|(statement|lock|query|idle_in_transaction_session)_timeout)$",
);

export function isKeyword(name: string): name is Keyword {
  return Object.hasOwn(VARIABLES, name);
}

export function isAccepted(name: string): boolean {
  return isKeyword(name) || WITHOUT_EFFECT.test(name);
}

export function isSecret(name: string): boolean {
  return /(password|_secret|_key)$/.test(name);
}

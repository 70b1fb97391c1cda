import { X509Certificate } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { isIP } from "node:net";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { type ConnectionOptions, type PeerCertificate, rootCertificates, type SecureVersion } from "node:tls";
import { listNames, readText } from "../../system/files/read.ts";
import type { Server } from "./servers.ts";

const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];
const REVOCATION_LIST = /-----BEGIN X509 CRL-----[^-]+-----END X509 CRL-----/g;

const own = (name: string): string => join(homedir(), ".postgresql", name);

/** The files that `openssl rehash` has named. */
function hashedIn(folder: string, name: RegExp): string[] {
  return listNames(folder).flatMap((each) => (name.test(each) ? join(folder, each) : []));
}

const textsOf = (paths: readonly (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path && readText(path)) || []);

function systemAuthorities(): string[] {
  const { SSL_CERT_FILE, SSL_CERT_DIR = "", NODE_EXTRA_CA_CERTS } = process.env;
  const folders = SSL_CERT_DIR.split(delimiter).flatMap((folder) => hashedIn(folder, /^[\da-f]{8}\.\d+$/));
  const system = textsOf([SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync), ...folders, NODE_EXTRA_CA_CERTS]);
  return SSL_CERT_FILE ? system : [...system, ...rootCertificates];
}

/** As in libpq, a root certificate that is there is checked against in every mode. */
function authoritiesOf({ sslmode, sslrootcert }: Server): string[] | undefined {
  if (sslrootcert === "system") return systemAuthorities();
  const path = sslrootcert || own("root.crt");
  const text = readText(path);
  if (text !== undefined) return [text];
  if (!sslmode.startsWith("verify")) return undefined;
  if (sslmode === "verify-full" && !sslrootcert) return systemAuthorities();
  throw new Error(`the root certificate ${path} does not exist`);
}

function revocationsOf({ sslcrl, sslcrldir }: Server): string[] {
  const files = sslcrldir ? [sslcrl, ...hashedIn(sslcrldir, /^[\da-f]{8}\.r\d+$/)] : [sslcrl || own("root.crl")];
  return textsOf(files).flatMap((text) => text.match(REVOCATION_LIST) ?? []);
}

function identityOf({ sslcert, sslkey, sslpassword, sslcertmode }: Server): ConnectionOptions {
  const cert = sslcertmode === "disable" ? undefined : readText(sslcert || own("postgresql.crt"));
  if (cert === undefined && sslcertmode === "require")
    throw new Error("sslcertmode is require, and there is no sslcert");
  if (cert === undefined) return {};
  const path = sslkey || own("postgresql.key");
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) throw new Error(`the sslkey ${path} does not exist`);
  if (stat.mode & (stat.uid === 0 ? 0o037 : 0o077))
    throw new Error(`the sslkey ${path} is not used until \`chmod 600\` makes it yours alone`);
  return { cert, key: readText(path), passphrase: sslpassword };
}

/** Unlike Node, libpq also finds an IP address among the DNS names, or in the common name where no address is listed. */
function mismatchOf(host: string, { raw, subject, subjectaltname = "" }: PeerCertificate): Error | undefined {
  const certificate = new X509Certificate(raw);
  const byAddress =
    isIP(host) && (certificate.checkIP(host) || (!subjectaltname.includes("IP Address:") && subject.CN === host));
  const byName = certificate.checkHost(host, { subject: isIP(host) ? "never" : "default", partialWildcards: false });
  return byAddress || byName
    ? undefined
    : new Error(`its certificate is for ${subjectaltname || subject.CN}, not for the host ${host}`);
}

export function tlsOptionsOf(server: Server): ConnectionOptions {
  const { host, sslmode, sslsni } = server;
  const ca = authoritiesOf(server);
  return {
    ...identityOf(server),
    ca,
    crl: ca && revocationsOf(server),
    rejectUnauthorized: ca !== undefined,
    checkServerIdentity: (_, certificate) => (sslmode === "verify-full" ? mismatchOf(host, certificate) : undefined),
    servername: isIP(host) || sslsni === "0" ? undefined : host,
    minVersion: (server.ssl_min_protocol_version || undefined) as SecureVersion | undefined,
    maxVersion: (server.ssl_max_protocol_version || undefined) as SecureVersion | undefined,
  };
}

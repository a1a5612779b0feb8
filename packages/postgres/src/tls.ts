import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { ConnectionOptions } from 'node:tls'
import { type Parameters, refusal, take, takeChoice } from './parameters.js'

const modes = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'] as const
const versions = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'] as const

export interface Tls {
  readonly mode: (typeof modes)[number]
  readonly negotiation: 'postgres' | 'direct'
  /** Reads the files on each call, so that a renewed certificate needs no restart. */
  options(): ConnectionOptions
}

/** Takes libpq's `ssl…` parameters. */
export function takeTls(parameters: Parameters, env: NodeJS.ProcessEnv): Tls {
  const [root, cert, key, crl, crlFolder, passphrase] = [
    'sslrootcert',
    'sslcert',
    'sslkey',
    'sslcrl',
    'sslcrldir',
    'sslpassword',
  ].map((name) => take(parameters, name))
  const olderSpellings = [
    takeChoice(parameters, 'ssl', ['true']),
    takeChoice(parameters, 'requiressl', ['0', '1']) === '1',
  ]
  const fallback = olderSpellings.some(Boolean) ? 'require' : 'prefer'
  const mode =
    takeChoice(parameters, 'sslmode', modes) ?? (root === 'system' ? 'verify-full' : fallback)
  const negotiation = takeChoice(parameters, 'sslnegotiation', ['postgres', 'direct']) ?? 'postgres'
  const sendsCert = takeChoice(parameters, 'sslcertmode', ['allow', 'disable']) !== 'disable'
  const sendsName = takeChoice(parameters, 'sslsni', ['0', '1']) !== '0'
  const minVersion = takeChoice(parameters, 'ssl_min_protocol_version', versions)
  const maxVersion = takeChoice(parameters, 'ssl_max_protocol_version', versions)
  if (root === 'system' && mode !== 'verify-full') {
    throw refusal('sslrootcert=system in a Postgres URL needs sslmode=verify-full')
  }
  if (negotiation === 'direct' && modes.indexOf(mode) < modes.indexOf('require')) {
    throw refusal('sslnegotiation=direct in a Postgres URL needs sslmode=require or stricter')
  }

  /** A file that is named must exist. One that is not is looked for where psql looks. */
  function read(named: string | undefined, usualName: string): Buffer | undefined {
    const usual = join(env.HOME ?? homedir(), '.postgresql', usualName)
    return named || existsSync(usual) ? readFileSync(named ?? usual) : undefined
  }

  function options(): ConnectionOptions {
    const ca = root === 'system' ? undefined : read(root, 'root.crt')
    // Any public authority's certificate, for any name, would pass.
    if (mode === 'verify-ca' && !ca) throw new Error('sslmode=verify-ca needs sslrootcert=FILE')
    const crlFiles = crlFolder ? readdirSync(crlFolder).map((name) => join(crlFolder, name)) : []
    const ownCert = sendsCert ? read(cert, 'postgresql.crt') : undefined
    return {
      ca,
      crl: [crl, ...crlFiles].flatMap((file) => read(file, 'root.crl') ?? []),
      cert: ownCert,
      key: ownCert && read(key, 'postgresql.key'),
      passphrase,
      minVersion,
      maxVersion,
      rejectUnauthorized: mode === 'verify-full' || ca !== undefined,
      ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
      ...(!sendsName && { servername: '' }),
    }
  }
  return { mode, negotiation, options }
}

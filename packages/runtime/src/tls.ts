import { createPrivateKey, X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createSecureContext } from 'node:tls'
import { type Logger, messageOf } from '@picomq/common'
import type { TlsFiles } from '@picomq/common/listening'
import { decodeText } from '@picomq/common/text'
import { blame, SettingError, type Settings } from './settings/index.js'

/** Reads and checks the certificate and its key. Gives `undefined` if TLS is off. */
export function readTls(settings: Settings): TlsFiles | undefined {
  const { 'tls-certificate': certPath, 'tls-key': keyPath } = settings
  if (certPath === undefined && keyPath === undefined) return undefined
  if (certPath === undefined || keyPath === undefined) {
    throw new SettingError('--tls-certificate and --tls-key must be given together')
  }
  const cert = blame('tls-certificate', () => readPem(certPath, 'CERTIFICATE'))
  const key = blame('tls-key', () => readPem(keyPath, 'PRIVATE KEY'))
  const leaf = blame('tls-certificate', () => new X509Certificate(cert))
  blame('tls-key', () => {
    if (key.includes('ENCRYPTED')) throw new Error(`${keyPath} has a passphrase; give it decrypted`)
    if (leaf.checkPrivateKey(createPrivateKey(key))) return createSecureContext({ cert, key })
    throw new Error(`${keyPath} is not the key of the first certificate in ${certPath}`)
  })
  return { cert, key }
}

function readPem(path: string, label: string): string {
  const text = decodeText(readFileSync(path), path)
  if (!text.includes(`${label}-----`))
    throw new Error(`${path} holds no PEM ${label.toLowerCase()}`)
  return text
}

/** Gives new connections the files as they are now. If they are unusable, the old ones stay. */
export function reloadTls(
  settings: Settings,
  listeners: readonly ({ reloadTls(files: TlsFiles): void } | undefined)[],
  logger: Logger,
): void {
  try {
    const files = readTls(settings)
    if (!files) return
    for (const listener of listeners) listener?.reloadTls(files)
    logger.info('reloaded the TLS certificate', {
      validTo: new X509Certificate(files.cert).validTo,
    })
  } catch (error) {
    logger.error('kept the old TLS certificate', { error: messageOf(error) })
  }
}

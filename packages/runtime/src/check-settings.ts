import { isLoopbackHost } from '@picomq/http'
import { parseStoreUri } from '@picomq/s3stream'
import { parseMetadataUrl } from '@picomq/sql'
import { blame, SettingError, type SettingName, type Settings } from './settings/index.js'
import type { ListenAddress } from './settings/setting.js'
import { isPostgresUrl } from './storage.js'

/** The checks that span settings or need the code that uses them. They start nothing. */
export function checkSettings(settings: Settings): void {
  const { wal, storage } = settings
  blame('meta-url', () => parseMetadataUrl(settings['meta-url']))
  blame('storage', () => parseStoreUri(storage.uri))
  if (wal && !isPostgresUrl(wal.uri)) blame('wal', () => parseStoreUri(wal.uri))

  if (settings['restore-from'] && !settings.restore)
    throw new SettingError('--restore-from does nothing without --restore: give both, or neither')

  requireGuarded(settings, 'listen', settings.listen)
  if (!settings['no-admin']) requireGuarded(settings, 'admin-listen', settings['admin-listen'])
  const kafka = settings['no-kafka'] ? undefined : settings['kafka-listen']
  if (kafka) requireGuarded(settings, 'kafka-listen', kafka)

  const intervalMs = settings['heartbeat-interval-sec'].ms
  if (settings['node-timeout-sec'].ms < 3 * intervalMs) {
    throw new SettingError(
      `--node-timeout-sec must be at least three times --heartbeat-interval-sec, such as ${(5 * intervalMs) / 1000}`,
    )
  }
}

/** Refuses a listener that anybody on the network could use. */
function requireGuarded(settings: Settings, flag: SettingName, { host }: ListenAddress): void {
  if (isLoopbackHost(host) || settings.auth === 'required' || settings['insecure-allow-remote'])
    return
  throw new SettingError(
    `--${flag}: on ${host}, anybody who can reach this machine could read, write and delete every topic; add --auth required, or --insecure-allow-remote to accept that`,
  )
}

/** Whether another machine can reach a listener in the clear. */
export function lacksTls(settings: Settings): boolean {
  const { listen, 'admin-listen': admin, 'kafka-listen': kafka } = settings
  const listeners = [listen, !settings['no-admin'] && admin, !settings['no-kafka'] && kafka]
  return !settings['tls-key'] && listeners.some((each) => each && !isLoopbackHost(each.host))
}

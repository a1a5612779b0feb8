import type { Connection } from '@picomq/client'
import type { Environment } from './config/environment.js'
import { Planner } from './config/planner.js'
import type { Secrets } from './config/secrets.js'
import { loadSettings } from './config/settings.js'
import type { Settings } from './config/settings-schema.js'
import { DefinitionFolder } from './definitions/folder.js'
import { DefinitionService } from './definitions/remote.js'
import { type Logs, openLogs } from './observe/logs.js'
import type { Telemetry } from './observe/telemetry.js'
import { openStateStore, type StateStore } from './state/stores.js'
import { connectTo } from './topics/client.js'

/** What all the connectors of a process share. */
export interface Services {
  readonly settings: Settings
  readonly secrets: Secrets
  readonly logs: Logs
  readonly telemetry: Telemetry | undefined
  readonly definitions: DefinitionFolder | DefinitionService
  readonly planner: Planner
  readonly store: StateStore
  readonly pico: Connection
}

export async function openServices(
  environment: Environment,
  secrets: Secrets,
  file?: string,
): Promise<Services> {
  const { settings, warnings } = await loadSettings(environment, secrets, file)
  const telemetry = settings.telemetry.enabled
    ? await (await import('./observe/telemetry.js')).startTelemetry(settings.telemetry)
    : undefined
  const logs = openLogs(settings.logging, secrets, telemetry)
  for (const warning of warnings) logs.main.warn(warning)
  const { config_type, config_dir, base_url = '', request_headers } = settings.connectors
  return {
    settings,
    secrets,
    logs,
    telemetry,
    definitions:
      config_type === 'local'
        ? new DefinitionFolder(config_dir)
        : new DefinitionService(base_url, request_headers),
    planner: new Planner(environment, secrets, config_dir),
    store: openStateStore(settings.state),
    pico: await connectTo(settings.pico),
  }
}

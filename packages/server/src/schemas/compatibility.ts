import type { SubjectVersionRow } from '@picomq/metadata'
import type { SchemaChecker, SchemaSource } from '@picomq/schema'
import type { RegistryRows } from './registry-rows.js'

interface Candidate {
  readonly source: SchemaSource
  readonly level: string
  /** Oldest first. Unless the level is transitive, only the last one counts. */
  readonly versions: readonly SubjectVersionRow[]
}

/** Why the candidate cannot follow the newest version that it conflicts with. */
export async function obstaclesTo(
  { source, level, versions }: Candidate,
  registryRows: RegistryRows,
  checker: SchemaChecker,
): Promise<string[]> {
  const newestFirst = versions.slice(level.endsWith('_TRANSITIVE') ? 0 : -1).reverse()
  for (const { version, schemaId } of level === 'NONE' ? [] : newestFirst) {
    const old = await registryRows.source(schemaId)
    const backward = level.startsWith('FORWARD')
      ? []
      : await checker.obstacles({ reader: source, writer: old })
    const forward = level.startsWith('BACKWARD')
      ? []
      : await checker.obstacles({ reader: old, writer: source })
    const obstacles = [
      ...backward.map((each) => `it cannot read what version ${version} wrote: ${each}`),
      ...forward.map((each) => `version ${version} cannot read what it writes: ${each}`),
    ]
    if (obstacles.length > 0) return obstacles
  }
  return []
}

import { mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { messageOf } from '@picomq/common'
import { decodeText } from '@picomq/common/text'

export type Fields = Record<string, unknown>

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Reads a file that people may have edited. One that is missing or blank has no fields. */
export function readJsonFile(path: string, version = 1): Fields {
  const text = ifExists(() => decodeText(readFileSync(path), path)) ?? ''
  if (text.trim() === '') return {}
  let parsed: unknown
  try {
    parsed = JSON.parse(text)
  } catch (error) {
    // The parser's own message can quote the text, and with it a token.
    const position = /position (\d+)/.exec(messageOf(error))?.[1]
    const where = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : ''
    throw new Error(`${path} is not valid JSON${where}; look for a comment or a stray comma`)
  }
  if (!isFields(parsed)) throw new Error(`${path} must hold a JSON object; mend or delete it`)
  const { version: found = version, ...fields } = parsed
  if (!(Number(found) >= 1 && Number(found) <= version)) {
    const fix = Number(found) > version ? 'upgrade pico' : 'mend it'
    throw new Error(
      `${path} has version ${JSON.stringify(found)}, where ${version} is known; ${fix}`,
    )
  }
  return fields
}

/** Replaces the file in one step, readable by its owner alone. A link to it stays a link. */
export function writeJsonFile(path: string, fields: object, version = 1): void {
  const target = ifExists(() => realpathSync(path)) ?? path
  const draft = `${target}.${process.pid}.tmp`
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 })
  const text = `${JSON.stringify({ version, ...fields }, null, 2)}\n`
  writeFileSync(draft, text, { mode: 0o600, flush: true })
  renameSync(draft, target)
}

function ifExists<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined
    throw error
  }
}

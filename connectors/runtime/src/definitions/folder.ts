import { existsSync } from 'node:fs'
import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { FatalError, messageOf, parseSettings, z } from '@picomq/connector-sdk'
import { stringify } from 'smol-toml'
import { all } from '../config/all.js'
import { naming, readToml } from '../config/files.js'
import { replaceFile } from '../state/replace-file.js'
import { type Entry, entryOf, nameOf } from './entry.js'

const pinsSchema = z.object({
  format: z.literal(1, 'is not 1, so a newer pico-connectors wrote this file'),
  active: z.record(z.string(), z.int()),
})

/** A folder with a TOML file for each definition, and a hidden one that pins active versions. */
export class DefinitionFolder {
  readonly #folder: string
  readonly #pinsFile: string

  constructor(folder: string) {
    this.#folder = folder
    this.#pinsFile = join(folder, '.active.toml')
  }

  /** Reads them afresh. One entry of each connector is active. */
  async entries(): Promise<Entry[]> {
    const names = await readdir(this.#folder).catch((cause) => {
      throw new FatalError(`connectors.config_dir: ${messageOf(cause)}`, { cause })
    })
    const files = names.filter((name) => /^[^.].*\.toml$/i.test(name)).sort()
    const entries = await all(
      files
        .map((name) => join(this.#folder, name))
        .map((file) => naming(file, async () => entryOf(await readToml(file), file))),
    )
    const pins = await this.#pins()
    return entries.map((entry) => {
      const versions = entries.filter((other) => nameOf(other) === nameOf(entry))
      const twin = versions.find((other) => other !== entry && other.version === entry.version)
      if (twin) {
        const both = `${entry.origin} and ${twin.origin} are both version ${entry.version}`
        throw new FatalError(`${both} of the ${entry.type} "${entry.key}"`)
      }
      const numbers = versions.map(({ version }) => version)
      const active =
        numbers.find((version) => version === pins[nameOf(entry)]) ?? Math.max(...numbers)
      return { ...entry, active: entry.version === active }
    })
  }

  async add(entry: Entry): Promise<void> {
    let name = `${nameOf(entry)}_${entry.version}`
    while (existsSync(join(this.#folder, `${name}.toml`))) name += '_'
    await replaceFile(join(this.#folder, `${name}.toml`), `${stringify(entry.table)}\n`)
  }

  async activate(entry: Entry): Promise<void> {
    const active = { ...(await this.#pins()), [nameOf(entry)]: entry.version }
    await replaceFile(this.#pinsFile, `${stringify({ format: 1, active })}\n`)
  }

  remove(entry: Entry): Promise<void> {
    return rm(entry.origin)
  }

  async #pins(): Promise<Record<string, number>> {
    if (!existsSync(this.#pinsFile)) return {}
    return naming(
      this.#pinsFile,
      async () => parseSettings(pinsSchema, await readToml(this.#pinsFile)).active,
    )
  }
}

import { readFileSync } from 'node:fs'
import { messageOf } from '@picomq/common'
import { decodeText } from '@picomq/common/text'
import { declaredSettings, type GivenSettings, type SettingName } from '@picomq/runtime/settings'
import { parse, TomlError } from 'smol-toml'
import { UsageError } from './failure.js'

/** A node's settings from a TOML file, under the names of their flags. */
export function readConfigFile(path: string): GivenSettings {
  try {
    const entries = Object.entries(parse(decodeText(readFileSync(path), 'it')))
    const settings = new Map<SettingName, GivenSettings[SettingName]>()
    for (const [key, value] of entries) {
      const name = key.toLowerCase().replaceAll('_', '-') as SettingName
      if (!Object.hasOwn(declaredSettings, name)) {
        throw new Error(
          `"${key}" is not a setting; each is a top-level key, named as in pico serve --help`,
        )
      }
      if (settings.has(name)) throw new Error(`"${name}" is given twice`)
      const values = declaredSettings[name].repeatable ? [value].flat() : [value]
      if (values.some((each) => typeof each === 'object')) {
        throw new Error(`"${key}" takes one text, number or boolean`)
      }
      settings.set(name, values.map(String))
    }
    return Object.fromEntries(settings)
  } catch (error) {
    // The parser's message goes on to quote the line, which may hold a password.
    const [fault] = messageOf(error).split('\n')
    const line = error instanceof TomlError ? `, line ${error.line}` : ''
    throw new UsageError(`--config ${path}${line}: ${fault}`)
  }
}

import { messageOf } from '@picomq/common'
import avro from 'avsc'
import type { Check, Format } from '../format.js'
import { parseJson, sortedJson } from '../json-text.js'
import { checkContainer, isContainer } from './container.js'
import { Cursor } from './cursor.js'
import { normalized } from './names.js'
import { parseAvro, resolve } from './parse.js'

export const format: Format = {
  checks(source, layout) {
    const type = parseAvro(source)
    if (layout === 'registry') return { value: (bytes) => checkDatum(bytes, type) }
    const [key, value] = ['key', 'value'].map((name) =>
      type instanceof avro.types.RecordType
        ? type.fields.find((field) => field.name === name)?.type
        : undefined,
    )
    if (layout === 'body' || (!key && !value)) return { value: fileOrDatum(type) }
    return { key: key && fileOrDatum(key), value: value && fileOrDatum(value) }
  },

  canonical(source) {
    parseAvro(source)
    // Avro's own canonical form drops defaults, aliases and logical types, which matter here.
    return sortedJson(normalized(parseJson(source.text)))
  },

  obstacles(schemas) {
    const reader = parseAvro(schemas.reader)
    const writer = parseAvro(schemas.writer)
    try {
      resolve(reader, writer)
      return []
    } catch (error) {
      return [messageOf(error)]
    }
  },
}

function checkDatum(bytes: Buffer, type: avro.Type): void {
  const cursor = new Cursor(bytes)
  cursor.datum(type)
  cursor.end()
}

function fileOrDatum(type: avro.Type): Check {
  return (bytes) => {
    try {
      checkDatum(bytes, type)
    } catch (error) {
      if (!isContainer(bytes)) throw error
      checkContainer(bytes, type)
    }
  }
}

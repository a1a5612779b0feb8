import { type JsonObject, stringifyJson, withOwnFields } from '@picomq/connector-sdk'

export interface Document {
  readonly fields: JsonObject
  /** Its action and source, as a bulk request takes them. */
  readonly lines: string
}

/** The index refuses a document that has one of its own fields. */
const reservedFields =
  `_id _index _source _routing _type _version _seq_no _primary_term _field_names
  _ignored _doc_count _nested_path _tier _data_stream_timestamp _feature _tsid`.split(/\s+/)

export function indexed(_id: string, payload: JsonObject, own: JsonObject = {}): Document {
  const fields = withOwnFields(
    payload,
    own,
    reservedFields.filter((name) => payload[name] !== undefined),
  )
  return { fields, lines: `${JSON.stringify({ index: { _id } })}\n${stringifyJson(fields)}\n` }
}

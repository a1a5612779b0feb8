import assert from 'node:assert/strict'
import { FrameBuffer } from '../../../packages/kafka/dist/connection/frame-buffer.js'
import * as messages from '../../../packages/kafka/dist/messages/index.js'
import { dialectOf, readHeader, readRequest } from '../../../packages/kafka/dist/wire/api.js'
import { writeStruct } from '../../../packages/kafka/dist/wire/field.js'
import { ProtocolError } from '../../../packages/kafka/dist/wire/reader.js'
import { Writer } from '../../../packages/kafka/dist/wire/writer.js'

const apis = new Map(Object.values(messages).map((api) => [api.key, api]))

function encode(api, version, request) {
  const writer = new Writer(dialectOf(api, version))
  for (const value of [api.key, version, 0, 0, -1]) writer.int(2, value)
  writer.noTags()
  writeStruct(writer, api.request, request)
  return Buffer.concat(writer.finish())
}

function decode(frame) {
  const { header, rest } = readHeader(frame)
  const api = apis.get(header.key)
  if (!api || header.version < api.versions[0] || header.version > api.versions[1]) return undefined
  return [api, header.version, readRequest(api, header.version, rest)]
}

export const seeds = () =>
  [...apis.values()].flatMap((api) =>
    api.versions.map((version) => encode(api, version, { topics: [{ partitions: [] }] })),
  )

/** A frame comes whole out of its pieces, and what is read from it can be written and read again. */
export function fuzz(data) {
  const sent = Buffer.from(data)
  if (sent.length >= 4) sent.writeUInt32BE(sent.length - 4)
  const frames = new FrameBuffer()
  const cut = data[0] ?? 0
  for (const piece of [sent.subarray(0, cut), sent.subarray(cut)]) {
    if (piece.length > 0) frames.push(piece)
  }
  if (!frames.hasFrame) return
  const frame = frames.take()
  assert(frame.equals(sent.subarray(4)))
  let decoded
  try {
    decoded = decode(frame)
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error
  }
  if (!decoded) return
  const written = encode(...decoded)
  assert(written.equals(encode(...decode(written.subarray(4)))))
}

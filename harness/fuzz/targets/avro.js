import { deflateRawSync } from 'node:zlib'
import { format } from '../../../packages/schema/dist/avro/index.js'
import { checkOrRefuse } from '../refusals.js'

const fields = Object.entries({
  flag: 'boolean',
  small: 'int',
  large: 'long',
  text: 'string',
  raw: 'bytes',
  kind: { type: 'enum', name: 'Kind', symbols: ['A', 'B'] },
  nothing: { type: 'array', items: { type: 'array', items: 'null' } },
  children: { type: 'map', values: 'Node' },
  next: ['null', 'Node', 'float', 'double', { type: 'fixed', name: 'Pair', size: 2 }],
}).map(([name, type]) => ({ name, type }))
const text = JSON.stringify({ type: 'record', name: 'Node', fields })
const { value } = format.checks({ type: 'AVRO', text, imports: [] }, 'named')

function sized(content) {
  const bytes = Buffer.from(content)
  const size = bytes.length * 2
  return [...(size < 128 ? [size] : [(size & 127) | 128, size >> 7]), ...bytes]
}

export function seeds() {
  const datum = Buffer.alloc(fields.length)
  const marker = Buffer.alloc(16, 7)
  const file = (codec, block) => {
    const metadata = ['avro.schema', text, 'avro.codec', codec].flatMap(sized)
    return [...Buffer.from('Obj\x01'), 4, ...metadata, 0, ...marker, 2, ...sized(block), ...marker]
  }
  const all = [datum, file('null', datum), file('deflate', deflateRawSync(datum))].map((it) =>
    Buffer.from(it),
  )
  for (const seed of all) value(seed)
  return all
}

export const fuzz = (data) => checkOrRefuse(value, data)

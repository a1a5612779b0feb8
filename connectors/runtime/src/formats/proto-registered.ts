import protobuf from 'protobufjs'
import type { Converter } from './converter.js'
import { protoConverter } from './proto.js'
import { rejecting } from './values.js'

const keepCase = { keepCase: true }

function messagesOf(namespace: protobuf.Namespace): protobuf.Type[] {
  return namespace.nestedArray.filter((each) => each instanceof protobuf.Type)
}

/**
 * Decodes what follows the id in a registry serializer's record: a count, that many indexes which
 * lead to the message within the schema, and the message. A count of 0 means the first message.
 */
export function registeredDecoder(
  schema: string,
  imported: ReadonlyMap<string, string>,
): Converter['decode'] {
  const root = new protobuf.Root()
  const own = protobuf.parse(schema, root, keepCase)
  // Taken before the imports are added, since they may share the package.
  const top = messagesOf(own.package ? root.define(own.package) : root)
  const others = [...imported.values()].map((text) => protobuf.parse(text, root, keepCase))
  const bundled = [own, ...others]
    .flatMap(({ imports = [] }) => imports)
    .filter((name) => !imported.has(name) && protobuf.common.get(name))
  root.loadSync(bundled, keepCase)

  const decode: Converter['decode'] = (bytes) => {
    const reader = protobuf.Reader.create(bytes)
    const count = reader.sint32()
    let type = top[count === 0 ? 0 : reader.sint32()]
    for (let left = count - 1; left > 0 && type; left--) type = messagesOf(type)[reader.sint32()]
    if (!type) throw new Error('it names a message that its schema lacks')
    return protoConverter(type, { strict: true }).decode(bytes.subarray(reader.pos))
  }
  return rejecting('Protobuf', { decode, encode: () => new Uint8Array() }).decode
}

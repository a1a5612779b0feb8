export const nameBytesMax = 1024

const kafkaNameLengthMax = 249
const encoder = new TextEncoder()

/** Says why `name` cannot name a topic, or gives `undefined` if it can. */
export function nameFault(name: string): string | undefined {
  if (!name.startsWith('/')) return 'it must start with "/"'
  if (name.startsWith('/_')) return 'names that start with "/_" are reserved'
  if (/\p{Cc}/u.test(name)) return 'it holds a control character'
  if (/\p{Cs}/u.test(name)) return 'it is not valid Unicode'
  if (/\/\.{0,2}(\/|$)/.test(name)) return 'it has an empty, "." or ".." segment'
  if (name.length > nameBytesMax / 3 && encoder.encode(name).length > nameBytesMax) {
    return `it is longer than ${nameBytesMax} bytes`
  }
  return undefined
}

/** People may leave out a name's first slash: `orders` means `/orders`. */
export function withSlash(name: string): string {
  return name.startsWith('/') ? name : `/${name}`
}

/** A name as it stands in a URL. */
export function pathOf(name: string): string {
  return name.split('/').map(encodeURIComponent).join('/')
}

/** `/orders/eu` gives `orders.eu`. A topic that Kafka cannot name gives `undefined`. */
export function kafkaNameOf(name: string): string | undefined {
  const kafkaName = name.startsWith('/~') ? name.slice(2) : name.slice(1).replaceAll('/', '.')
  return topicNameOf(kafkaName) === name ? kafkaName : undefined
}

/**
 * `orders.eu` gives `/orders/eu`, and what Kafka does not allow gives `undefined`. A name that would
 * give a reserved path or an empty segment is kept whole behind a tilde: `_a.b` gives `/~_a.b`.
 */
export function topicNameOf(kafkaName: string): string | undefined {
  if (kafkaName.length > kafkaNameLengthMax || !/^(?!\.\.?$)[\w.-]+$/.test(kafkaName))
    return undefined
  return /^[_.]|\.(\.|$)/.test(kafkaName) ? `/~${kafkaName}` : `/${kafkaName.replaceAll('.', '/')}`
}

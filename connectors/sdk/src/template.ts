import { FatalError } from './errors.js'

const placeholder = /\{([^{}]*)\}/g
const segment = /^topic_segment\[(-?\d+)\]$/

export function templateFault(template: string, extra: readonly string[]): string | undefined {
  for (const [, name = ''] of template.matchAll(placeholder)) {
    if (name === 'topic' || segment.test(name) || extra.includes(name)) continue
    const known = ['topic', 'topic_segment[n]', ...extra].map((each) => `{${each}}`)
    return `has the placeholder {${name}}, which is not one of ${known.join(', ')}`
  }
  return /[{}]/.test(template.replace(placeholder, '')) ? 'has an unmatched brace' : undefined
}

export function isLiteral(template: string): boolean {
  return !template.includes('{')
}

export interface TemplateOptions {
  /** Applied to text that comes from the topic, never to the template's own. */
  readonly escape?: (text: string) => string
  /** The values of further placeholders. */
  readonly values?: Readonly<Record<string, string>>
}

/** Fills `{topic}` and `{topic_segment[n]}`. A segment that the topic lacks is fatal. */
export function renderTemplate(
  template: string,
  topic: string,
  options: TemplateOptions = {},
): string {
  const { escape: clean = (text) => text, values = {} } = options
  return template.replace(placeholder, (whole, name: string) => {
    if (Object.hasOwn(values, name)) return values[name] as string
    const text = name === 'topic' ? topic : topic.split('.').at(Number(segment.exec(name)?.[1]))
    if (text === undefined) throw new FatalError(`topic "${topic}" has no segment for ${whole}`)
    return clean(text)
  })
}

/** A plain identifier: other characters become `_`, and so does the place before a first digit. */
export function rewriteName(name: string): string {
  return name.replace(/[^A-Za-z0-9_]/gu, '_').replace(/^(?=\d)/, '_')
}

/** Topic text as part of one step of an object's path. It can be neither empty nor `..`. */
export function pathSafe(text: string): string {
  return text.replace(/[^A-Za-z0-9._-]/gu, '_').replace(/^\.{0,2}$/, '_')
}

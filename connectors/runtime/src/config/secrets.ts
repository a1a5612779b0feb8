import { unescape as unescapeUrl } from 'node:querystring'
import { FatalError, isJsonObject } from '@picomq/connector-sdk'
import type { Environment } from './environment.js'
import type { Table } from './files.js'
import type { Shape } from './shape.js'

export const mask = '***'

const urlPassword = /(\b[a-z][a-z\d+.-]{0,30}:\/\/[^\s:/@]*:)([^\s/]+)(?=@)/gi
const urlQuery = /(\bhttps?:\/\/[^\s?]*\?)\S+/gi
const secretParameter = /pass|secret|token|key|sig|auth|code/i
/** A step of a path, or the value of a parameter, that is this long may be a token. */
const tokenLengthMin = 16
/** Hiding anything shorter would garble messages, and show where it stood. */
const secretLengthMin = 4

interface Place {
  readonly secret: boolean
  readonly url: boolean
  readonly known: boolean
  readonly path: readonly string[]
}

type Change = (text: string, place: Place) => string

const top: Place = { secret: false, url: false, known: true, path: [] }

function mapText(value: unknown, shape: Shape | undefined, change: Change, outer: Place): unknown {
  const secret = outer.secret || shape?.secret === true
  const place = { ...outer, secret, url: shape?.url === true }
  if (typeof value === 'string') return change(value, place)
  if (Array.isArray(value)) return value.map((item) => mapText(item, shape?.items, change, place))
  if (!isJsonObject(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => {
      const known = place.known && (!shape?.properties || name in shape.properties)
      const inner = { ...place, known, path: [...place.path, name] }
      return [name, mapText(item, shape?.properties?.[name], change, inner)]
    }),
  )
}

function withoutUrlSecrets(text: string): string {
  return text.replace(urlPassword, `$1${mask}`).replace(urlQuery, `$1${mask}`)
}

/** The parts of a URL that a message may quote apart from the whole. */
function secretPartsOf(text: string, secret: boolean): string[] {
  const passwords = [...text.matchAll(urlPassword)].map(([, , password = '']) => password)
  if (!URL.canParse(text)) return passwords
  const { protocol, pathname, search, searchParams } = new URL(text)
  const isLong = (part: string): boolean => part.length >= tokenLengthMin
  const values = [...searchParams].flatMap(([name, value]) =>
    secretParameter.test(name) || isLong(value) ? value : [],
  )
  // The path of a webhook may hold placeholders, whose braces are encoded here.
  const isWebhook = secret && protocol.startsWith('http')
  const path = isWebhook
    ? [pathname + search, ...pathname.split(/%7B.*?%7D/), ...pathname.split('/').filter(isLong)]
    : []
  const parts = [...passwords, ...values, ...path]
  return [...parts, ...parts.map((part) => unescapeUrl(part))]
}

/** A copy that can be shown. A key that the schema does not know may be a misspelt secret. */
export function masked(table: Table, shape: Shape): Table {
  const hide: Change = (text, { secret, known }) => {
    if (known && !secret) return withoutUrlSecrets(text)
    // Where a webhook goes is no secret: a failed connection names it too.
    const [, origin, rest] = /^(https?:\/\/[^/?#@]+)([/?].*)?$/s.exec(text) ?? []
    return known && origin && !rest?.includes('@') ? origin + (rest ? `/${mask}` : '') : mask
  }
  return mapText(table, shape, hide, top) as Table
}

/** Fills in secret settings, and remembers their values so as to keep them out of messages. */
export class Secrets {
  /** The names that have stood as `${VARIABLE}`. */
  readonly variablesUsed = new Set<string>()
  readonly #environment: Environment
  #values: string[] = []

  constructor(environment: Environment) {
    this.#environment = environment
  }

  /** A copy of `table` in which each `${VARIABLE}` in a secret or a URL has its value. */
  reveal(table: Table, shape: Shape, within: readonly string[] = []): Table {
    const fill: Change = (text, { secret, url, path }) => {
      const filled =
        secret || url
          ? text.replace(/\$\{(\w+)\}/g, (_, name) => this.#variable(name, path.join('.')))
          : text
      if (secret) this.#remember(filled)
      for (const part of secretPartsOf(filled.trim(), secret)) this.#remember(part)
      return filled
    }
    return mapText(table, shape, fill, { ...top, path: within }) as Table
  }

  redact(text: string): string {
    const known = this.#values.reduce((rest, value) => rest.replaceAll(value, mask), text)
    return withoutUrlSecrets(known)
  }

  #variable(name: string, path: string): string {
    const value = this.#environment[name]
    if (value === undefined) throw new FatalError(`${path}: the variable ${name} is not set`)
    this.variablesUsed.add(name)
    this.#remember(value)
    return value
  }

  #remember(value: string): void {
    if (value.length < secretLengthMin || this.#values.includes(value)) return
    this.#values = [...this.#values, value].sort((a, b) => b.length - a.length)
  }
}

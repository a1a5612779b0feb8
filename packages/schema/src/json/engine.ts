import { Ajv, type AnySchema, type Options } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019.js'
import { Ajv2020 } from 'ajv/dist/2020.js'
import Ajv04 from 'ajv-draft-04'
import { multipleOf } from './multiple-of.js'

/** Says what is wrong with a value, or gives `undefined` if it matches. */
export type Validator = (value: unknown) => string | undefined

/** Makes the validator of a place in one of its files. Throws if that does not compile. */
export type Engine = (fileKey: string, pointer: string) => Validator

const drafts = {
  'draft-04': Ajv04.default,
  'draft-06': Ajv,
  'draft-07': Ajv,
  '2019-09': Ajv2019,
  '2020-12': Ajv2020,
}

export type Draft = keyof typeof drafts

export const draftNames = Object.keys(drafts) as Draft[]

/** Patterns written for Java or Python often hold escapes, such as `\_`, that the `u` flag forbids. */
export function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u')
  } catch {
    return new RegExp(pattern)
  }
}

const options: Options = {
  strict: false,
  logger: false,
  validateFormats: false,
  ownProperties: true,
  // Either would make compilation take more than linear time.
  inlineRefs: false,
  code: {
    optimize: false,
    regExp: Object.assign((pattern: string) => compilePattern(pattern), { code: 'RegExp' }),
  },
}

const judges = new Map<Draft, Ajv>()

/** Compiling a draft's own schema takes longer than most users' do, so it is done once. */
export function checkAgainstDraft(draft: Draft, schema: unknown): void {
  const judge = judges.get(draft) ?? new drafts[draft](options)
  judges.set(draft, judge)
  judge.validateSchema(schema as AnySchema, true)
}

/** Compiles schemas to code, with Ajv. */
export function compiler(draft: Draft, files: ReadonlyMap<string, unknown>): Engine {
  const ajv = new drafts[draft]({ ...options, validateSchema: false })
  ajv.removeKeyword('multipleOf').addKeyword(multipleOf)
  // After draft 4 it is a keyword like any other unknown one, but Ajv refuses it.
  if (draft !== 'draft-04') ajv.removeKeyword('id')
  for (const [key, schema] of files) ajv.addSchema(schema as AnySchema, key)
  return (fileKey, pointer) => {
    const validate = ajv.getSchema(pointer === '' ? fileKey : `${fileKey}#${pointer}`)
    if (!validate) throw new Error(`there is no schema at "#${pointer}"`)
    // It would answer with a promise, which looks like a pass.
    if ('$async' in validate) throw new Error('"$async" schemas are not supported')
    return (value) => {
      if (validate(value)) return undefined
      const { instancePath, message, params } = validate.errors?.at(-1) ?? {}
      const extra = params?.additionalProperty ?? params?.unevaluatedProperty
      return `${instancePath || 'it'} ${message}${extra ? ` ("${extra}")` : ''}`
    }
  }
}

import { resolve, sep } from 'node:path'
import { EngineError } from '../errors.js'

export interface FileAddress {
  readonly kind: 'file'
  readonly folder: string
}

export interface S3Address {
  readonly kind: 's3'
  readonly bucket: string
  /** Empty, or ends in `/`. */
  readonly prefix: string
  readonly region: string | undefined
  readonly endpoint: string | undefined
  readonly pathStyle: boolean
}

const s3Parameters = ['region', 'endpoint', 'pathStyle']

/** No message repeats the whole URI: a mistaken one may hold a secret. */
function refuse(reason: string): never {
  throw new EngineError('store', `Bad store address: ${reason}`)
}

function decode(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return refuse('write a literal % as %25')
  }
}

function readParameters(query: string, known: readonly string[]): Map<string, string> {
  const values = new Map<string, string>()
  for (const [given, value] of new URLSearchParams(query)) {
    const name = known.find((one) => one.toLowerCase() === given.toLowerCase())
    if (name === undefined) {
      const hint = known.length > 0 ? `use ${known.join(', ')}` : 'a folder takes none'
      refuse(`unknown parameter ${JSON.stringify(given)}; ${hint}`)
    }
    if (values.has(name)) refuse(`${name} is given twice`)
    if (value !== '') values.set(name, value)
  }
  return values
}

function readEndpoint(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    refuse('endpoint must be a URL such as http://127.0.0.1:9000')
  }
  if (url.username || url.password) refuseCredentials()
  return url.origin + url.pathname.replace(/\/+$/, '')
}

function refuseCredentials(): never {
  return refuse('put credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not in the URL')
}

function readS3(path: string, query: string): S3Address {
  if (/^[^/]*@|^[^/]*:.*@/.test(path)) refuseCredentials()
  const [bucket = '', ...rest] = decode(path).split('/')
  if (!/^[\w.-]+$/.test(bucket)) refuse('s3:// needs a bucket name, as in s3://my-bucket')
  const folders = rest.filter((name) => name !== '')
  if (folders.includes('.') || folders.includes('..')) refuse('a prefix cannot hold . or ..')
  const values = readParameters(query, s3Parameters)
  const pathStyle = values.get('pathStyle')?.toLowerCase() ?? 'false'
  if (pathStyle !== 'true' && pathStyle !== 'false') refuse('pathStyle must be true or false')
  const region = values.get('region')
  if (region && !/^[a-z\d-]+$/i.test(region)) refuse('region must be a name such as us-east-1')
  const endpoint = values.get('endpoint')
  return {
    kind: 's3',
    bucket,
    prefix: folders.map((name) => `${name}/`).join(''),
    region,
    endpoint: endpoint && readEndpoint(endpoint),
    pathStyle: pathStyle === 'true',
  }
}

export function parseStoreUri(uri: string): FileAddress | S3Address {
  const [, scheme, path = '', query = ''] = /^(file|s3):\/\/([^?]*)\??(.*)$/i.exec(uri.trim()) ?? []
  if (scheme === undefined) refuse('use file://./objects or s3://bucket')
  if (scheme.toLowerCase() === 's3') return readS3(path, query)
  readParameters(query, [])
  if (path === '') refuse('file:// needs a folder, as in file://./objects')
  const folder = decode(path).replace(/^localhost\//i, '/')
  // `file:///C:/data` names a drive.
  return {
    kind: 'file',
    folder: resolve(sep === '/' ? folder : folder.replace(/^\/(?=[a-z]:)/i, '')),
  }
}

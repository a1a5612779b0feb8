import { EngineError } from '../../errors.js'

interface S3Failure extends Error {
  readonly code?: string
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean }
}

const badKeys = 'the credentials were refused; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY'
const wrongRegion = 'the bucket is in another region; set ?region='
const unknownHost = 'the host name is unknown; check ?endpoint= and ?region=, or add pathStyle=true'

const keyFaults = [
  'ExpiredToken',
  'InvalidToken',
  'TokenRefreshRequired',
  'InvalidAccessKeyId',
  'SignatureDoesNotMatch',
]
const digestFaults = ['BadDigest', 'XAmzContentChecksumMismatch', 'XAmzContentSHA256Mismatch']

const reasons: Readonly<Record<string, string>> = {
  NoSuchBucket: 'the bucket does not exist; create it, or check its name',
  InvalidBucketName: 'that is not a valid bucket name',
  InvalidAccessKeyId: badKeys,
  SignatureDoesNotMatch: badKeys,
  InvalidToken: 'the session token was refused; check AWS_SESSION_TOKEN',
  ExpiredToken: 'the credentials have expired; renew them',
  CredentialsProviderError:
    'no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE',
  AccessDenied:
    'access was denied; allow s3:GetObject, s3:PutObject, s3:DeleteObject and s3:ListBucket',
  PermanentRedirect: wrongRegion,
  AuthorizationHeaderMalformed: wrongRegion,
  RequestTimeTooSkewed: "this machine's clock is too far from the store's; set it",
  BadDigest: 'the upload was damaged on its way',
  SlowDown: 'the store is throttling requests',
  XMinioStorageFull: "the store's disk is full; free some space",
  ECONNREFUSED: 'nothing answers there; check ?endpoint= and that the store is running',
  ECONNRESET: 'the connection was lost',
  EPROTO: 'TLS failed; check whether ?endpoint= should start with http://',
  ENOTFOUND: unknownHost,
  EAI_AGAIN: unknownHost,
}

export function statusOf(error: unknown): number | undefined {
  return (error as S3Failure).$metadata?.httpStatusCode
}

export function nameOf(error: unknown): string {
  const { code, name } = error as S3Failure
  return code ?? name
}

/** Whether the same request may well work a moment later. */
export function isTransient(error: unknown): boolean {
  const status = statusOf(error) ?? 0
  return (
    [408, 409, 429, 500, 502, 503, 504].includes(status) ||
    ['ECONNRESET', 'EPIPE', 'EAI_AGAIN', 'RequestTimeout', ...digestFaults].includes(
      nameOf(error),
    ) ||
    (error as S3Failure).$metadata?.clockSkewCorrected === true
  )
}

export function isAboutKeys(error: unknown): boolean {
  return keyFaults.includes(nameOf(error))
}

/** Whether the store may lack the operation or a header. Some say so with 501, and some with 400. */
export function mayBeUnsupported(error: unknown): boolean {
  const refused = [400, 405, 501].includes(statusOf(error) ?? 0)
  return refused && !isTransient(error) && !isAboutKeys(error)
}

/** `action` reads like `write a/b in s3://bucket`. */
export function s3Error(action: string, cause: unknown): EngineError {
  const name = nameOf(cause)
  const status = statusOf(cause)
  const reason = reasons[name] ?? (cause as Error).message.split('\n', 1)[0]
  const facts = [status && `HTTP ${status}`, name !== 'Error' && name].filter(Boolean).join(' ')
  return new EngineError('store', `Cannot ${action}: ${reason}${facts && ` (${facts})`}`, { cause })
}

import { createHash } from 'node:crypto'
import { DeleteObjectsCommand, S3Client } from '@aws-sdk/client-s3'
import type { S3Address } from '../store-uri.js'

/** The client hands its options on to the chain, which would otherwise read a credentials file once. */
const chainOptions = { ignoreCache: true }

function build(address: S3Address, region: string | undefined): S3Client {
  // No bound on sockets, so that a log write never queues behind reads: callers bound requests.
  const agent = { keepAlive: true, maxSockets: Number.POSITIVE_INFINITY, maxFreeSockets: 64 }
  return new S3Client({
    region,
    endpoint: address.endpoint,
    forcePathStyle: address.pathStyle,
    ...chainOptions,
    // The SDK can retry neither a streamed upload nor a cut download, so `withRetries` does it all.
    maxAttempts: 1,
    // Many compatible stores refuse the SDK's default checksums. `Digests` adds ours.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // It would cost each large write a round trip.
    expectContinueHeader: false,
    requestHandler: { httpAgent: agent, httpsAgent: agent, socketTimeout: 30_000 },
    // Failures are thrown. Left alone, the SDK also prints some.
    logger: { debug() {}, info() {}, warn() {}, error() {} },
  })
}

/** A client on the SDK's whole chain of credentials and regions. */
export async function createClient(address: S3Address): Promise<S3Client> {
  // The SDK is pinned to a release that supports Node 20, so its notice would only mislead.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true'
  const client = build(address, address.region)
  try {
    await client.config.region()
    return client
  } catch {
    client.destroy()
    return build(address, 'us-east-1')
  }
}

/** Looks for credentials again, which the SDK does by itself only if they state their expiry. */
export async function renewKeys({ config }: S3Client): Promise<void> {
  await config.credentials({ forceRefresh: true }).catch(() => {})
}

export async function keysOf({ config }: S3Client): Promise<string> {
  const { accessKeyId, secretAccessKey, sessionToken } = await config.credentials()
  return `${accessKeyId} ${secretAccessKey} ${sessionToken}`
}

/** Signed with Content-MD5, which every store takes, in place of the SDK's CRC32. */
export function deleteObjectsCommand(bucket: string, keys: string[]): DeleteObjectsCommand {
  const command = new DeleteObjectsCommand({
    Bucket: bucket,
    Delete: { Objects: keys.map((Key) => ({ Key })), Quiet: true },
  })
  command.middlewareStack.add(
    (next) => (args) => {
      const { headers, body } = args.request as { headers: Record<string, string>; body: string }
      for (const name of Object.keys(headers)) {
        if (/^x-amz-(sdk-)?checksum-/i.test(name)) delete headers[name]
      }
      headers['content-md5'] = createHash('md5').update(body).digest('base64')
      return next(args)
    },
    { step: 'build', priority: 'low' },
  )
  return command
}

/** Gives what `work` gives, or `undefined` if it fails with one of `codes`. All else is a finding. */
export async function unlessRefused(codes, work) {
  try {
    return await work()
  } catch (error) {
    if (!codes.includes(error.code)) throw error
    return undefined
  }
}

export const badInput = ['bad_request', 'too_large']

/** A schema check refuses with plain errors. These kinds come from the engine, and are findings. */
export function checkOrRefuse(check, bytes) {
  try {
    check(bytes)
  } catch (error) {
    if (error instanceof TypeError || /call stack|Invalid \w+ length/.test(error.message))
      throw error
  }
}

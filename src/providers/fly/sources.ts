/** The registry addresses, without a host, that the built-in Fly.io provider stands in for. */
export const FLY_SOURCES: readonly string[] = ['fly-apps/fly', 'andrewbaxter/fly'];

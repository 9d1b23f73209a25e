// A module of its own, since the bundle can load a CommonJS package lazily only through one.
export { RateLimiterMemory } from 'rate-limiter-flexible';

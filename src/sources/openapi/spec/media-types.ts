import { essenceOf } from '../../../system/media-types.js';

const MEDIA_TYPE = /^[\w!#$&^.+*-]+\/[\w!#$&^.+*-]+ *(;[ -~]*)?$/;
const LONGEST_MEDIA_TYPE = 200;
const MOST_ACCEPTED = 10;

export const FORM = 'application/x-www-form-urlencoded';
export const MULTIPART = 'multipart/form-data';

/** Whether it can stand in a header. */
export const isMediaType = (text: string): boolean => text.length <= LONGEST_MEDIA_TYPE && MEDIA_TYPE.test(text);

export const isJson = (mediaType: string): boolean => /[/+]json$/.test(essenceOf(mediaType));

export const isText = (mediaType: string): boolean =>
  /^text\/|[/+](x-)?(xml|yaml|toml|ndjson|jsonl|jsonlines|json-seq|graphql|sql|javascript|jwt)$/.test(
    essenceOf(mediaType),
  );

/** Asks for JSON where there is a choice, since many servers ignore weights and take any type that is listed. */
export function acceptOf(mediaTypes: readonly string[]): string | undefined {
  const offered = [...new Set(mediaTypes)].filter(isMediaType);
  const json = offered.find((type) => essenceOf(type) === 'application/json') ?? offered.find(isJson);
  if (json === undefined) return offered.slice(0, MOST_ACCEPTED).join(', ') || undefined;
  return offered.every((type) => isJson(type) || /xml|yaml/.test(type)) ? json : `${json}, */*;q=0.1`;
}

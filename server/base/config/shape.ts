/** What the schema says of each key, for environment variables and for messages. */
import { z } from 'zod';
import { schema } from './schema.ts';

export type Shape = z.core.JSONSchema.JSONSchema;

const ROOT = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Shape;

const childrenOf = (shape: Shape | undefined) => (shape?.properties ?? {}) as Record<string, Shape>;

export const shapeAt = (path: string[]): Shape | undefined =>
  path.reduce<Shape | undefined>((shape, name) => childrenOf(shape)[name], ROOT);

/** The names that a section may hold. */
export const namesIn = (section: string[]): string[] => Object.keys(childrenOf(shapeAt(section)));

/** The path of every key that holds a value. */
export const keysIn = (section: string[] = []): string[][] =>
  namesIn(section).flatMap((name) => {
    const path = [...section, name];
    return shapeAt(path)?.properties ? keysIn(path) : [path];
  });

/** Completes "expected …". */
export function expected(shape: Shape): string {
  const { description, type, minimum, maximum, minItems, maxItems } = shape;
  if (description) return description;
  if (shape.enum) return `one of ${shape.enum.map((value) => JSON.stringify(value)).join(', ')}`;
  if (type === 'boolean') return 'true or false, without quotes';
  if (type === 'integer' || type === 'number') {
    const range = maximum === undefined || maximum === Number.MAX_SAFE_INTEGER ? '' : ` to ${maximum}`;
    const from = minimum === undefined || minimum === Number.MIN_SAFE_INTEGER ? '' : ` from ${minimum}`;
    return `a ${type === 'integer' ? 'whole ' : ''}number${from}${range}, without quotes`;
  }
  if (type === 'array') {
    const size = [minItems && `at least ${minItems}`, maxItems && `at most ${maxItems}`].filter(Boolean);
    const each = expected(shape.items as Shape);
    return `a list in brackets${size.length > 0 ? ` of ${size.join(' and ')}` : ''}, each item ${each}`;
  }
  if (shape.properties) return `a section with ${Object.keys(shape.properties).join(', ')}`;
  return shape.format === 'uri' ? 'a URL' : 'text in quotes';
}

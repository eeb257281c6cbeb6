// The API's shapes, for the files that begin with `// @ts-check`. `make lint` writes build/api.d.ts.

import type { components, paths } from "../../../../build/api.js";

type Verb = "get" | "post" | "patch" | "put" | "delete";
type Operations = {
  [Path in keyof paths]: {
    [V in Verb]: paths[Path][V] extends { responses: unknown }
      ? Path extends `/api${infer Rest}`
        ? { route: `${Uppercase<V>} ${Rest}`; operation: paths[Path][V] }
        : never
      : never;
  }[Verb];
}[keyof paths];
type Operation<R> = Extract<Operations, { route: R }>["operation"];
type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : null;
type Responses<R> = Operation<R>["responses"];

declare global {
  type Api<Name extends keyof components["schemas"]> = components["schemas"][Name];
  /** Such as "GET /records/{id}". */
  type Route = Operations["route"];
  type Asked<R extends Route> = {
    at?: Operation<R>["parameters"]["path"];
    query?: Operation<R>["parameters"]["query"];
    body?: Partial<Json<NonNullable<Operation<R>["requestBody"]>>>;
  };
  /** A job's progress never comes back, since `request` follows the job. */
  type Answered<R extends Route> = Exclude<
    Json<Responses<R>[keyof Responses<R> & (200 | 201 | 202 | 204)]>,
    { job: string }
  >;

  /** What a screen is given. */
  type Visit = { id?: string; query: URLSearchParams; signal: AbortSignal };
  type Invoice = Api<"Record">;
  type InvoiceDetail = Api<"RecordDetail">;
  type InvoiceFlag = Invoice["flags"][number];
  type InvoiceFilters = NonNullable<Asked<"GET /records">["query"]>;
  /** Fields follow the team's own schemas, of which the API's document knows nothing. */
  type Fields = Record<string, any>;
  type Schema = Record<string, any>;
  type Steps = (string | number)[];
  type Fault = { path: string; message: string };
  type Place = {
    path?: string;
    value?: unknown;
    quote?: string | null;
    unit?: number | null;
    page?: number | null;
    box?: number[] | null;
    page_size?: number[] | null;
    runners_up?: Place[];
  };
  /** Words that a person pointed at, with the numbers, dates and currencies that they spell. Plain text has no page. */
  type Picked = Pick<Place, "page" | "box" | "page_size"> & { quote: string; values: Api<"Pick">[] };
}

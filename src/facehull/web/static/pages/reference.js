// The OpenAPI document as a page.

import { request } from "../api.js";
import { fill, h } from "../parts/dom.js";

export function referencePage() {
  const element = h("div", { class: "prose" });
  return { element, refresh: async () => element.hasChildNodes() || fill(element, await outlined()) };
}

async function outlined() {
  const document_ = await request("GET", "/openapi.json");
  const link = URL.createObjectURL(new Blob([JSON.stringify(document_, null, 2)], { type: "application/json" }));
  const operations = Object.entries(document_.paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, each]) => ({ path, method, ...each })));
  return [
    h("h1", {}, "REST API"),
    h("section", { class: "card" },
      h("p", {}, "Send the token from the start-up link with every call. An error is a 4xx with its cause in ", h("code", {}, "error"), "."),
      h("pre", {}, `curl -H "Authorization: Bearer $TOKEN" -F files=@photo.jpg ${location.origin}/api/identify`),
      h("a", { href: link, download: "openapi.json" }, "Download openapi.json")),
    operations.map((operation) => h("details", { class: "card" },
      h("summary", {}, h("code", {}, `${operation.method.toUpperCase()} ${operation.path}`), h("span", { class: "soft" }, " ", withCode(operation.description))),
      (operation.parameters ?? []).map((each) => h("p", {}, h("code", {}, each.name), ` (${each.in}, ${outline(each.schema, document_)}${each.required ? ", required" : ""}) `, withCode(each.description))),
      contents("Request", operation.requestBody, document_),
      Object.entries(operation.responses).filter(([status]) => status < "300").map(([status, each]) => contents(status, each, document_)))),
  ];
}

const withCode = (text = "") => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

function contents(title, part, document_) {
  return Object.entries(part?.content ?? {}).map(([type, { schema }]) => [h("p", {}, h("b", {}, title), ` ${type}`), schema && h("pre", {}, outline(schema, document_))]);
}

function outline(schema, document_, indent = "") {
  const inner = (other, deeper = indent) => outline(other, document_, deeper);
  if (schema.$ref) return inner(document_.components.schemas[schema.$ref.split("/").at(-1)]);
  if (schema.anyOf) return schema.anyOf.map((option) => inner(option)).join(" | ");
  if (schema.enum) return schema.enum.map((option) => JSON.stringify(option)).join(" | ");
  if (schema.type === "array") return `[${inner(schema.items ?? schema.prefixItems[0])}, …]`;
  if (!schema.properties) return schema.contentMediaType || schema.format === "binary" ? "file" : (schema.type ?? "any");
  return `{\n${Object.entries(schema.properties).map(([key, value]) => `${indent}  ${key}: ${inner(value, `${indent}  `)}`).join(",\n")}\n${indent}}`;
}

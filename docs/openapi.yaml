openapi: 3.1.0
info:
  title: Nilas administration
  version: "1"
  description: |
    What the S3 Tables API lacks. The `nilas` command is a client of it.

    A bucket, namespace or table goes by its name as the command line spells it: `BUCKET.NAMESPACE.TABLE`, with any
    part in backticks or quotes if it holds a dot. In a path, percent-encode the name, plus signs included.
servers:
  - url: http://127.0.0.1:8181
security:
  - sigv4: []
  - oauth2: []

paths:
  /nilas/v1/trash:
    get:
      operationId: ListTrash
      summary: List the dropped and unregistered tables and views that the caller may see, the latest first
      parameters:
        - name: within
          in: query
          description: Only those that had this name, or were in this bucket or namespace.
          schema: {type: string}
      responses:
        "200":
          description: The trash.
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/TrashEntry"}}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/trash/{id}:
    parameters:
      - {$ref: "#/components/parameters/TrashId"}
    delete:
      operationId: FreeFromTrash
      summary: Remove one entry and all its files for good
      description: Takes `drop` on the entry.
      responses:
        "200":
          description: What was freed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TrashEntry"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/trash/{id}/restore:
    parameters:
      - {$ref: "#/components/parameters/TrashId"}
    post:
      operationId: RestoreFromTrash
      summary: Bring one entry back, with its history and its grants
      description: >
        Takes `drop` on the entry and the right to create it in the namespace. In any namespace but the one that it
        was dropped from, it takes `editor` on the entry.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string, description: A new name in the same bucket.}
      responses:
        "200":
          description: The entry, live again.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Entry"}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    sigv4:
      type: apiKey
      in: header
      name: Authorization
      description: AWS Signature Version 4, with the signing name `s3tables`, `osstables` or `DlfNext`, in any region.
    oauth2:
      type: oauth2
      description: The client's id and secret are an access key.
      flows:
        clientCredentials:
          tokenUrl: /iceberg/v1/oauth/tokens
          scopes: {}

  parameters:
    TrashId:
      name: id
      in: path
      required: true
      schema: {type: string, format: uuid}

  responses:
    Error:
      description: A failure, in the Iceberg REST catalog's form.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error:
                type: object
                required: [message, type, code]
                properties:
                  message: {type: string}
                  type: {type: string, examples: [NoSuchTableException]}
                  code: {type: integer, description: The HTTP status.}

  schemas:
    Entry:
      type: object
      required: [id, name, kind, state, location]
      properties:
        id: {type: string, format: uuid}
        name: {type: string, examples: [lake.default.events]}
        kind: {enum: [table, view]}
        state: {enum: [live, dropped, unregistered]}
        location: {type: string}
    TrashEntry:
      allOf:
        - {$ref: "#/components/schemas/Entry"}
        - type: object
          required: [bytes, removedAt]
          properties:
            bytes: {type: integer, description: The space that its files take.}
            removedAt: {type: string, format: date-time}
            expiresAt: {type: string, format: date-time, description: Absent for an unregistered table.}

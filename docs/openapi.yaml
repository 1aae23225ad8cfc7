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
  /nilas/v1/check:
    get:
      operationId: CheckData
      summary: Verify stored checksums and references, for about half a second
      description: For admins. Call it again with `from` set to the reply's `next`, until a reply has none.
      parameters:
        - {name: from, in: query, schema: {type: string}}
      responses:
        "200":
          description: What this step read, and what is damaged.
          content:
            application/json:
              schema:
                type: object
                required: [tables, files, bytes, damage]
                properties:
                  tables: {type: integer}
                  files: {type: integer}
                  bytes: {type: integer}
                  totalBytes: {type: integer, description: Of the whole check; in the first step alone.}
                  next: {type: string}
                  damage:
                    type: array
                    items:
                      type: object
                      properties: {table: {type: string}, problem: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/status:
    get:
      operationId: GetStatus
      summary: Give the server's disk, its running jobs, and the tables that need attention
      description: Only tables that the caller may describe are named.
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  version: {type: string}
                  diskBytes: {type: integer, description: "Absent with S3 storage, as is the next."}
                  diskFreeBytes: {type: integer}
                  diskIsLow: {type: boolean}
                  running: {type: array, items: {$ref: "#/components/schemas/Run"}, description: Each also has `table`.}
                  attention: {type: array, items: {$ref: "#/components/schemas/Concern"}}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/resources:
    get:
      operationId: ListResources
      summary: List or search buckets, namespaces, tables or views
      description: It leaves out what the caller may not know of.
      parameters:
        - {$ref: "#/components/parameters/Kind"}
        - {name: within, in: query, schema: {type: string}, description: "A bucket or namespace; without it, all buckets at any depth, on one page."}
        - {name: search, in: query, schema: {type: string}, description: "Part of the whole name, in any ASCII case."}
        - {name: limit, in: query, schema: {type: integer}, description: "The default is 100."}
        - {name: pageToken, in: query, schema: {type: string}, description: "From the page before."}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Listed"}}
                  more: {type: boolean}
                  nextPageToken: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/resources/{name}:
    get:
      operationId: GetResource
      summary: Say what a name is, and what the caller may do there
      description: Takes any privilege on it or within it.
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/Kind"}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  name: {type: string}
                  parts: {type: array, items: {type: string}}
                  kind: {type: string}
                  id: {type: string}
                  privileges: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/buckets/{bucket}/connect:
    get:
      operationId: GetConnectSettings
      summary: Give each engine's settings as text
      description: The key is left as YOUR_KEY_ID and YOUR_SECRET.
      parameters:
        - {name: bucket, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  spark: {type: string}
                  pyiceberg: {type: string}
                  duckdb: {type: string}
                  env: {type: string}
                  sparkHadoop: {type: string, description: For a warehouse bucket.}
                  sparkHive: {type: string, description: For the bucket of the Hive Metastore.}
                  metastore: {type: string, description: Its address.}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/imports:
    post:
      operationId: BeginImport
      summary: Reserve a location for a table whose files the caller will send
      description: Takes `create-table`. The same caller, table and source get the same location for a week.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                table: {type: string}
                source: {type: string, description: Any text that tells sources apart. The server never opens it.}
      responses:
        "200": {$ref: "#/components/responses/Import"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/imports/{id}:
    post:
      operationId: FinishImport
      summary: Create the table, with snapshot expiry switched off
      description: Every file that its metadata needs must be in the location.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                metadataLocation: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Import"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/tables/{table}:
    get:
      operationId: DescribeTable
      summary: Describe a table, without its history
      description: Takes `select`. The sizes are absent when its writer did not record them.
      parameters:
        - {$ref: "#/components/parameters/Table"}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  name: {type: string}
                  location: {type: string}
                  metadataLocation: {type: string}
                  createdAt: {type: string, format: date-time}
                  modifiedAt: {type: string, format: date-time}
                  formatVersion: {type: integer}
                  columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
                  partitionedBy: {type: array, items: {type: string}}
                  sortedBy: {type: array, items: {type: string}}
                  properties: {type: object, additionalProperties: {type: string}}
                  snapshots: {type: integer}
                  currentSnapshotId: {type: integer, format: int64}
                  records: {type: integer}
                  dataFiles: {type: integer}
                  deleteFiles: {type: integer}
                  bytes: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/views/{view}:
    get:
      operationId: DescribeView
      summary: Describe a view
      description: Takes `select`.
      parameters:
        - {name: view, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
                  sql: {type: object, additionalProperties: {type: string}, description: By dialect.}
                  properties: {type: object, additionalProperties: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/tables/{table}/history:
    get:
      operationId: GetHistory
      summary: List a table's snapshots, the newest first, and its branches and tags
      description: Takes `select`.
      parameters:
        - {$ref: "#/components/parameters/Table"}
        - {name: limit, in: query, schema: {type: integer}, description: "The default is 100."}
        - {name: skip, in: query, schema: {type: integer}, description: "How many of the newest to leave out."}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  snapshots: {type: array, items: {$ref: "#/components/schemas/Snapshot"}}
                  total: {type: integer}
                  refs: {type: array, items: {$ref: "#/components/schemas/Ref"}}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/tables/{table}/rollback:
    post:
      operationId: RollBack
      summary: Point the main branch at a snapshot that the table has
      description: Takes `select` and `update`.
      parameters:
        - {$ref: "#/components/parameters/Table"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                to: {type: string, description: "A snapshot's id, a tag or a branch."}
                from: {type: string, description: "If main is not there, the answer is 409."}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  to: {type: string}
                  from: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/tables/{table}/files:
    get:
      operationId: ListFiles
      summary: List the files of the current snapshot
      description: Takes `select`.
      parameters:
        - {$ref: "#/components/parameters/Table"}
        - {name: limit, in: query, schema: {type: integer}, description: "The default is 100."}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  files: {type: array, items: {$ref: "#/components/schemas/File"}}
                  more: {type: boolean}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/tables/{table}/space:
    get:
      operationId: GetSpace
      summary: Say what a table's bytes are kept for, and how large its data files are
      description: Takes `select`.
      parameters:
        - {$ref: "#/components/parameters/Table"}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  liveBytes: {type: integer, description: "What the current snapshot and metadata need."}
                  historyBytes: {type: integer, description: "The rest of what commits have named, until the sweep marks it."}
                  waitingBytes: {type: integer, description: "Marked by the sweep, or never committed."}
                  fileSizes: {type: array, items: {$ref: "#/components/schemas/SizeClass"}}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/tables/{table}/rows:
    get:
      operationId: PreviewRows
      summary: Give some rows of the current snapshot, with deletes applied
      description: Takes `select`. Long values are cut short.
      parameters:
        - {$ref: "#/components/parameters/Table"}
        - {name: limit, in: query, schema: {type: integer}, description: "The default is 100."}
        - {name: text, in: query, schema: {type: boolean}, description: "Gives each value but null as a string."}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
                  rows: {type: array, items: {type: array}}
                  notes: {type: array, items: {type: string}, description: What could not be read.}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/links:
    post:
      operationId: CreateLink
      summary: Make a link that signs one person in to the console, once
      description: Takes a long-term key and, for another user, an admin.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                user: {type: string, description: "The default is the caller."}
                expiresIn: {type: string, description: "The default is 1d."}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  user: {type: string}
                  url: {type: string}
                  expiresAt: {type: string, format: date-time}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/sign-in:
    post:
      operationId: RedeemLink
      summary: Exchange a link's code for a key of 12 hours
      description: The code is the credential.
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                code: {type: string}
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KeyWithSecret"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/whoami:
    get:
      operationId: WhoAmI
      summary: Say who the caller is
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Identity"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/users:
    get:
      operationId: ListUsers
      summary: List the users
      description: For admins.
      responses:
        "200":
          description: All of them, by name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Users"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: CreateUser
      summary: Make a user with one key
      description: For admins, under the rules of CreateKey.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewUser"}
      responses:
        "200":
          description: The user and its key.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UserWithKey"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/users/{user}:
    parameters:
      - {$ref: "#/components/parameters/User"}
    get:
      operationId: GetUser
      summary: Show one user
      description: For admins.
      responses:
        "200":
          description: The user.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/User"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: DeleteUser
      summary: Delete a user with its keys and grants
      description: For admins.
      parameters:
        - {$ref: "#/components/parameters/Force"}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/users/{user}/disable:
    parameters:
      - {$ref: "#/components/parameters/User"}
    post:
      operationId: DisableUser
      summary: Stop a user's keys and temporary credentials from working
      description: For admins.
      parameters:
        - {$ref: "#/components/parameters/Force"}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/users/{user}/enable:
    parameters:
      - {$ref: "#/components/parameters/User"}
    post:
      operationId: EnableUser
      summary: Let a disabled user in again
      description: For admins.
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/roles:
    get:
      operationId: ListRoles
      summary: List the roles
      description: For admins.
      responses:
        "200":
          description: All of them, by name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Roles"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: CreateRole
      summary: Make a role
      description: For admins.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewRole"}
      responses:
        "200":
          description: The role.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Role"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/roles/{role}:
    parameters:
      - {$ref: "#/components/parameters/Role"}
    get:
      operationId: GetRole
      summary: Show one role
      description: For admins.
      responses:
        "200":
          description: The role.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Role"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: DeleteRole
      summary: Delete a role with its grants
      description: For admins.
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/roles/{role}/members/{user}:
    parameters:
      - {$ref: "#/components/parameters/Role"}
      - {$ref: "#/components/parameters/User"}
    put:
      operationId: AddRoleMember
      summary: Add a user to a role
      description: For admins.
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: RemoveRoleMember
      summary: Take a user out of a role
      description: For admins.
      parameters:
        - {$ref: "#/components/parameters/Force"}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/keys:
    get:
      operationId: ListKeys
      summary: List a user's keys, without their secrets
      description: For the user itself, and for admins.
      parameters:
        - {name: user, in: query, schema: {type: string}, description: "The default is the caller."}
      responses:
        "200":
          description: The keys, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Keys"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: CreateKey
      summary: Make a key
      description: >
        For the user itself, and for admins. The request must be signed with a long-term key, and the new key expires no
        later than that one.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewKey"}
      responses:
        "200":
          description: The key. Its secret is never shown again.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KeyWithSecret"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/keys/{key}:
    parameters:
      - {$ref: "#/components/parameters/Key"}
    delete:
      operationId: DeleteKey
      summary: Delete a key, and end the temporary credentials that came from it
      description: For the user itself, and for admins.
      parameters:
        - {$ref: "#/components/parameters/Force"}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/grants:
    get:
      operationId: ListGrants
      summary: List grants
      description: >
        With neither `on` nor `to`, the caller's own, or all of them for an admin. To see those of others takes `grant`
        on `on`, or an admin.
      parameters:
        - {name: "on", in: query, schema: {type: string}, description: "Only those that hold here, inherited ones included."}
        - {name: to, in: query, schema: {type: string}, description: "Only this role's, or this user's and its roles'."}
        - {$ref: "#/components/parameters/Kind"}
      responses:
        "200":
          description: The grants.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Grants"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/grants/explain:
    get:
      operationId: ExplainGrant
      summary: Say why a user or role may or may not do a thing
      description: To ask about others takes `grant` on `on`.
      parameters:
        - {name: privilege, in: query, required: true, schema: {type: string}, description: "A privilege or a preset."}
        - {name: "on", in: query, required: true, schema: {type: string}, description: "A name or an id."}
        - {name: to, in: query, schema: {type: string}, description: "The default is the caller."}
        - {$ref: "#/components/parameters/Kind"}
      responses:
        "200":
          description: The decision, and the grants that bear on it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Explanation"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/grants/add:
    post:
      operationId: AddGrant
      summary: Give a privilege or a preset
      description: Takes `grant` and the privileges themselves on `on`.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/GrantChange"}
      responses:
        "200":
          description: What was given.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/GrantResult"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/grants/remove:
    post:
      operationId: RemoveGrant
      summary: Take a privilege or a preset back from where it was given
      description: Takes `grant` and the privileges themselves on `on`.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/GrantChange"}
      responses:
        "200":
          description: What was there to remove.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/GrantResult"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/audit:
    get:
      operationId: ReadAudit
      summary: Read the audit log, newest first
      description: For admins.
      parameters:
        - {name: who, in: query, schema: {type: string}, description: "A user's name."}
        - {name: subject, in: query, schema: {type: string}, description: "The start of the subject."}
        - {name: since, in: query, schema: {type: string}, description: "A length of time, such as 15m or 7d."}
        - {name: refused, in: query, schema: {type: boolean}, description: "Only refusals."}
        - {name: before, in: query, schema: {type: integer}, description: "The nextBefore of the last page."}
        - {name: limit, in: query, schema: {type: integer}, description: "100 by default, 10000 at most."}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AuditPage"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/routes:
    get:
      operationId: ListRoutes
      summary: List the operations of every protocol that this server has
      responses:
        "200":
          description: The routes.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Routes"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/tables/{table}/maintenance:
    parameters:
      - {$ref: "#/components/parameters/Table"}
    get:
      operationId: GetTableMaintenance
      summary: Show a table's maintenance settings, the state of each job, and its runs
      description: Takes `describe`.
      responses:
        "200":
          description: The table's maintenance.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TableMaintenance"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: ChangeTableMaintenance
      summary: Change the settings that the body names
      description: Takes `alter`. An unknown field is refused.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TableSettings"}
      responses:
        "200":
          description: The table's maintenance, as it is now.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TableMaintenance"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/buckets/{bucket}/maintenance:
    parameters:
      - {name: bucket, in: path, required: true, schema: {type: string}}
    get:
      operationId: GetBucketMaintenance
      summary: Show the sweep's settings
      responses:
        "200":
          description: The settings.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BucketSettings"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: ChangeBucketMaintenance
      summary: Change the settings that the body names
      description: Takes `alter` on the bucket. An unknown field is refused.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BucketSettings"}
      responses:
        "200":
          description: The settings, as they are now.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BucketSettings"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/tables/{table}/runs:
    parameters:
      - {$ref: "#/components/parameters/Table"}
    post:
      operationId: StartRun
      summary: Queue a job now, even one that is switched off
      description: Compaction takes `update`, expiry and the sweep `alter`, and reclaim `alter` and `drop`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [job]
              additionalProperties: false
              properties:
                job: {$ref: "#/components/schemas/Job"}
                dryRun: {type: boolean, default: false}
      responses:
        "202":
          description: The run. The same request gives the same run while that is still queued.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Error"}
  /nilas/v1/runs/{id}:
    get:
      operationId: GetRun
      summary: Show a run's progress or its outcome
      description: Takes `describe` on its table.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string, format: uuid}}
        - name: waitMs
          in: query
          description: Answer when the run ends or after this long, 10 seconds at most.
          schema: {type: integer, minimum: 1}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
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
    Table:
      name: table
      in: path
      required: true
      schema: {type: string, examples: [lake.default.events]}
    TrashId:
      name: id
      in: path
      required: true
      schema: {type: string, format: uuid}
    User:
      name: user
      in: path
      required: true
      schema: {type: string}
    Role:
      name: role
      in: path
      required: true
      schema: {type: string}
    Key:
      name: key
      in: path
      required: true
      schema: {type: string}
    Force:
      name: force
      in: query
      description: Must be true for a change that takes the caller's own access away.
      schema: {type: boolean}
    Kind:
      name: kind
      in: query
      description: What `on` means, when a namespace and a table or view share the name.
      schema: {$ref: "#/components/schemas/Kind"}

  responses:
    Import:
      description: Done.
      content:
        application/json:
          schema:
            type: object
            properties:
              id: {type: string}
              name: {type: string}
              location: {type: string}
              state: {type: string, enum: [new, resumed, done]}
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
    Job:
      enum: [compaction, expiry, sweep, reclaim]
    TableSettings:
      type: object
      properties:
        compaction: {type: boolean}
        targetFileBytes: {type: integer, minimum: 1048576, maximum: 17179869184}
        strategy: {enum: [auto, binpack, sort, z-order], description: The last two need a sort order on the table.}
        expiry: {type: boolean}
        minSnapshots: {type: integer, minimum: 1}
        maxSnapshotAgeMs: {type: integer, minimum: 0}
    BucketSettings:
      type: object
      properties:
        bucket: {type: string, readOnly: true}
        sweep: {type: boolean}
        unreferencedMs: {type: integer, minimum: 0, description: How old a file must be before it is marked.}
        nonCurrentMs: {type: integer, minimum: 0, description: How long a marked file stays readable.}
    TableMaintenance:
      allOf:
        - {$ref: "#/components/schemas/TableSettings"}
        - type: object
          required: [table, jobs, current, history]
          properties:
            table: {type: string}
            jobs:
              type: array
              items:
                type: object
                required: [job, enabled]
                properties:
                  job: {$ref: "#/components/schemas/Job"}
                  enabled: {type: boolean}
                  lastRun: {$ref: "#/components/schemas/Run"}
                  dueMs: {type: integer, description: When it next looks at the table. Absent until that changes.}
            current:
              type: array
              description: The runs that are queued or under way.
              items: {$ref: "#/components/schemas/Run"}
            history:
              type: array
              description: The last 100 that changed something, failed or were asked for, the latest first.
              items: {$ref: "#/components/schemas/Run"}
    Run:
      type: object
      properties:
        id: {type: string, format: uuid}
        tableId: {type: string, format: uuid}
        job: {$ref: "#/components/schemas/Job"}
        requestedBy: {type: string, description: Empty when it ran by itself.}
        dryRun: {type: boolean}
        state: {enum: [queued, running, succeeded, failed]}
        startedMs: {type: integer, description: Since the Unix epoch; 0 until it starts.}
        endedMs: {type: integer}
        step: {type: string, description: What it is doing.}
        done: {type: integer}
        total: {type: integer, description: 0 when the step cannot be counted.}
        changed: {type: boolean}
        summary: {type: string, description: "What it did, or why it failed."}
        notes: {type: array, items: {type: string}, description: What it left alone and why.}
        counts: {type: object, additionalProperties: {type: integer}}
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
            mayFree: {type: boolean}
            mayRestore: {type: boolean, description: Into the namespace that it was in.}
            removedAt: {type: string, format: date-time}
            expiresAt: {type: string, format: date-time, description: Absent for an unregistered table.}
    Listed:
      type: object
      properties:
        name: {type: string}
        parts: {type: array, items: {type: string}}
        changedMs: {type: integer}
    Column:
      type: object
      properties:
        name: {type: string}
        type: {type: string}
        required: {type: boolean}
        comment: {type: string}
    Snapshot:
      type: object
      properties:
        id: {type: string, description: "A 64-bit number, which JavaScript would round."}
        parentId: {type: string}
        time: {type: string, format: date-time}
        current: {type: boolean}
        onMain: {type: boolean}
        summary: {type: object, additionalProperties: {type: string}}
    Ref:
      type: object
      properties:
        name: {type: string}
        kind: {enum: [branch, tag]}
        snapshotId: {type: string}
    File:
      type: object
      properties:
        path: {type: string}
        content: {enum: [data, position deletes, equality deletes]}
        format: {type: string}
        partition: {type: string}
        records: {type: integer}
        bytes: {type: integer}
    SizeClass:
      type: object
      properties:
        belowBytes: {type: integer, description: "Absent for the last."}
        files: {type: integer}
        bytes: {type: integer}
    Concern:
      type: object
      properties:
        table: {type: string}
        job: {$ref: "#/components/schemas/Job"}
        failing: {type: boolean}
        reason: {type: string}
    Identity:
      type: object
      required: [user, admin, roles, assumedRole, accessKeyId, temporary, expiresAt]
      properties:
        user: {type: string}
        admin: {type: boolean}
        roles: {type: array, items: {type: string}}
        assumedRole: {type: [string, "null"]}
        accessKeyId: {type: string, description: "The long-term key that the credential is, or came from."}
        temporary: {type: boolean}
        expiresAt: {type: [string, "null"], format: date-time}
    User:
      type: object
      required: [name, disabled, roles, createdAt]
      properties:
        name: {type: string}
        disabled: {type: boolean}
        roles: {type: array, items: {type: string}}
        createdAt: {type: string, format: date-time}
    Users:
      type: object
      required: [users]
      properties:
        users: {type: array, items: {$ref: "#/components/schemas/User"}}
    NewUser:
      type: object
      required: [name]
      properties:
        name: {type: string}
        expiresIn: {type: string, description: "The key's lifetime, such as 12h or 90d."}
    UserWithKey:
      allOf:
        - {$ref: "#/components/schemas/User"}
        - {$ref: "#/components/schemas/KeyWithSecret"}
    Role:
      type: object
      required: [name, members, createdAt]
      properties:
        name: {type: string}
        members: {type: array, items: {type: string}}
        createdAt: {type: string, format: date-time}
    Roles:
      type: object
      required: [roles]
      properties:
        roles: {type: array, items: {$ref: "#/components/schemas/Role"}}
    NewRole:
      type: object
      required: [name]
      properties:
        name: {type: string}
    Key:
      type: object
      required: [accessKeyId, user, createdAt, expiresAt, lastUsedAt]
      properties:
        accessKeyId: {type: string}
        user: {type: string}
        createdAt: {type: string, format: date-time}
        expiresAt: {type: [string, "null"], format: date-time}
        lastUsedAt: {type: [string, "null"], format: date-time, description: To within a minute.}
        fromLink: {type: boolean, description: Whether a sign-in link gave it.}
    Keys:
      type: object
      required: [keys]
      properties:
        keys: {type: array, items: {$ref: "#/components/schemas/Key"}}
    NewKey:
      type: object
      properties:
        user: {type: string, description: "The default is the caller."}
        expiresIn: {type: string, description: "The key's lifetime, such as 12h or 90d."}
    KeyWithSecret:
      allOf:
        - {$ref: "#/components/schemas/Key"}
        - type: object
          required: [secretAccessKey]
          properties:
            secretAccessKey: {type: string}
    Kind: {enum: [bucket, namespace, table, view]}
    Privilege: {enum: [describe, select, update, alter, drop, create-namespace, create-table, create-view, grant]}
    Grant:
      type: object
      required: [to, toKind, "on", kind, id, state, privileges]
      properties:
        to: {type: string}
        toKind: {enum: [user, role]}
        "on": {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        id: {type: string, format: uuid}
        state: {type: string, description: "Other than live for a table or view in the trash."}
        privileges: {type: array, items: {$ref: "#/components/schemas/Privilege"}}
    Grants:
      type: object
      required: [grants]
      properties:
        grants: {type: array, items: {$ref: "#/components/schemas/Grant"}}
    GrantChange:
      type: object
      required: [privilege, "on", to]
      properties:
        privilege: {type: string, description: "A privilege, or one of reader, editor and all."}
        "on": {type: string, description: "The name or the id of a bucket, namespace, table or view."}
        to: {type: string, description: "A user or a role."}
        kind: {$ref: "#/components/schemas/Kind"}
    GrantResult:
      type: object
      required: [to, "on", privileges, holds]
      properties:
        to: {type: string}
        "on": {type: string}
        privileges: {type: array, items: {$ref: "#/components/schemas/Privilege"}}
        holds: {type: array, items: {$ref: "#/components/schemas/Privilege"}, description: All that holds there now.}
    Explanation:
      type: object
      required: [to, "on", allowed, admin, disabled, missing, grants]
      properties:
        to: {type: string}
        "on": {type: string}
        allowed: {type: boolean}
        admin: {type: boolean}
        disabled: {type: boolean}
        missing: {type: array, items: {$ref: "#/components/schemas/Privilege"}}
        grants: {type: array, items: {$ref: "#/components/schemas/Grant"}}
    AuditEntry:
      type: object
      required: [id, time, refused, who, accessKeyId, address, action, subject, detail]
      properties:
        id: {type: integer}
        time: {type: string, format: date-time}
        refused: {type: boolean}
        who: {type: string, description: "Empty when the request did not prove who sent it."}
        accessKeyId: {type: string}
        address: {type: string}
        action: {type: string}
        subject: {type: string}
        detail: {type: string}
    AuditPage:
      type: object
      required: [entries, nextBefore]
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        nextBefore: {type: [integer, "null"]}
    Route:
      type: object
      required: [protocol, method, path, action]
      properties:
        protocol: {type: string}
        method: {type: string}
        path: {type: string}
        action: {type: string, description: "As the audit log names it."}
    Routes:
      type: object
      required: [routes]
      properties:
        routes: {type: array, items: {$ref: "#/components/schemas/Route"}}

"""One valid request for every route of the server, with the least caller that may send it.

A new route needs one line here. `{name}` stands for that attribute of a `World`, and `{caller}` for the caller's key.
"""

from dataclasses import dataclass
from typing import Any

from access.world import VIEW_VERSION
from harness.rest import SCHEMA

STRANGER, READER, EDITOR, ADMIN = "stranger", "reader", "editor", "admin"


@dataclass(frozen=True)
class Row:
    least: str
    method: str
    # After the protocol's prefix.
    target: str
    # Text goes as it is, anything else as JSON.
    body: Any = None
    # For a route whose answer to a caller with the right is no success.
    status: int | None = None


NS, TABLE = "/lake/namespaces/{ns}", "/lake{table.path}"
CHANGE = {"requirements": [], "updates": [{"action": "set-properties", "updates": {"a": "b"}}]}
TABLE_NAME = {"namespace": ["{table.namespace}"], "name": "t"}
NEW_NAME = {"namespace": ["{ns}"], "name": "{new}"}
NEW_VIEW = {"name": "{new}", "schema": SCHEMA, "view-version": VIEW_VERSION, "properties": {}}
OLD_TABLE = {"name": "{new}", "metadata-location": "{dropped.metadata_location}"}
OLD_VIEW = {"name": "{new}", "metadata-location": "{dropped_view_file}"}

ICEBERG = {
    "GetConfig": Row(READER, "GET", "/config?warehouse=lake"),
    "ListNamespaces": Row(READER, "GET", "/lake/namespaces"),
    "CreateNamespace": Row(EDITOR, "POST", "/lake/namespaces", {"namespace": ["{new}"]}),
    "LoadNamespace": Row(READER, "GET", NS),
    "NamespaceExists": Row(READER, "HEAD", NS),
    "DropNamespace": Row(EDITOR, "DELETE", NS),
    "UpdateNamespaceProperties": Row(EDITOR, "POST", NS + "/properties", {"updates": {"a": "b"}}),
    "ListTables": Row(READER, "GET", NS + "/tables"),
    "CreateTable": Row(EDITOR, "POST", NS + "/tables", {"name": "{new}", "schema": SCHEMA}),
    "LoadTable": Row(READER, "GET", TABLE),
    "TableExists": Row(READER, "HEAD", TABLE),
    "CommitTable": Row(EDITOR, "POST", TABLE, CHANGE),
    "CommitTransaction": Row(
        EDITOR, "POST", "/lake/transactions/commit", {"table-changes": [CHANGE | {"identifier": TABLE_NAME}]}
    ),
    "DropTable": Row(EDITOR, "DELETE", TABLE),
    "RenameTable": Row(EDITOR, "POST", "/lake/tables/rename", {"source": TABLE_NAME, "destination": NEW_NAME}),
    "RegisterTable": Row(EDITOR, "POST", NS + "/register", OLD_TABLE),
    "UnregisterTable": Row(EDITOR, "POST", TABLE + "/unregister"),
    "LoadCredentials": Row(READER, "GET", TABLE + "/credentials"),
    "RefreshCredentials": Row(READER, "GET", "/lake/table-credentials/{table.metadata[table-uuid]}"),
    "ReportMetrics": Row(READER, "POST", TABLE + "/metrics", {"report-type": "scan-report", "metrics": {}}),
    "PlanTableScan": Row(READER, "POST", TABLE + "/plan", {"case-sensitive": True}),
    "FetchPlanningResult": Row(READER, "GET", TABLE + "/plan/{plan}"),
    "CancelPlanning": Row(READER, "DELETE", TABLE + "/plan/{plan}"),
    "FetchScanTasks": Row(READER, "POST", TABLE + "/tasks", {"plan-task": "{plan}"}),
    "ListViews": Row(READER, "GET", NS + "/views"),
    "CreateView": Row(EDITOR, "POST", NS + "/views", NEW_VIEW),
    "LoadView": Row(READER, "GET", "/lake{view_path}"),
    "ViewExists": Row(READER, "HEAD", "/lake{view_path}"),
    "ReplaceView": Row(EDITOR, "POST", "/lake{view_path}", CHANGE),
    "DropView": Row(EDITOR, "DELETE", "/lake{view_path}"),
    "RenameView": Row(
        EDITOR, "POST", "/lake/views/rename", {"source": NEW_NAME | {"name": "{view}"}, "destination": NEW_NAME}
    ),
    "RegisterView": Row(EDITOR, "POST", NS + "/register-view", OLD_VIEW),
}

CLIENT = "client_id={caller.access_key_id}&client_secret={caller.secret_access_key}"
OAUTH = {"GetToken": Row(STRANGER, "POST", "/oauth/tokens", "grant_type=client_credentials&" + CLIENT)}

PARTS = "<Part><PartNumber>1</PartNumber><ETag>d41d8cd98f00b204e9800998ecf8427e</ETag></Part>"
S3 = {
    "ListBuckets": Row(STRANGER, "GET", "/"),
    "HeadBucket": Row(READER, "HEAD", "/lake"),
    "GetBucketLocation": Row(READER, "GET", "/lake?location"),
    "ListObjects": Row(READER, "GET", "/lake?list-type=2&prefix={file}/"),
    "GetObject": Row(READER, "GET", "/lake/{file}"),
    "HeadObject": Row(READER, "HEAD", "/lake/{file}"),
    "PutObject": Row(EDITOR, "PUT", "/lake/{file}-2", "rows"),
    "DeleteObject": Row(EDITOR, "DELETE", "/lake/{file}"),
    "DeleteObjects": Row(EDITOR, "POST", "/lake?delete", "<Delete><Object><Key>{file}</Key></Object></Delete>"),
    "CreateMultipartUpload": Row(EDITOR, "POST", "/lake/{file}-2?uploads"),
    "UploadPart": Row(EDITOR, "PUT", "/lake/{upload}&partNumber=2", "rows"),
    "ListParts": Row(EDITOR, "GET", "/lake/{upload}"),
    "CompleteMultipartUpload": Row(
        EDITOR, "POST", "/lake/{upload}", f"<CompleteMultipartUpload>{PARTS}</CompleteMultipartUpload>"
    ),
    "AbortMultipartUpload": Row(EDITOR, "DELETE", "/lake/{upload}"),
}

STS = {
    "GetCallerIdentity": Row(STRANGER, "POST", "/", "Action=GetCallerIdentity"),
    "GetSessionToken": Row(STRANGER, "POST", "/", "Action=GetSessionToken"),
    "AssumeRole": Row(ADMIN, "POST", "/", "Action=AssumeRole&RoleArn=arn:aws:iam::0:role/{role}"),
}

GRANT = {"privilege": "reader", "on": "lake.{ns}", "to": "{user.name}"}
TRASHED = "/trash/{dropped.metadata[table-uuid]}"
SPELLED = "/tables/lake.{table.namespace}.t"
NILAS = {
    "ListResources": Row(STRANGER, "GET", "/resources?search={ns}"),
    "GetResource": Row(READER, "GET", "/resources/lake.{ns}"),
    "GetConnectSettings": Row(READER, "GET", "/buckets/lake/connect"),
    "BeginImport": Row(EDITOR, "POST", "/imports", {"table": "lake.{ns}.{new}", "source": "elsewhere"}),
    "FinishImport": Row(EDITOR, "POST", "/imports/{begun_import}", {"metadataLocation": "s3://lake/none"}, status=400),
    "GetStatus": Row(STRANGER, "GET", "/status"),
    "DescribeTable": Row(READER, "GET", SPELLED),
    "DescribeView": Row(READER, "GET", "/views/lake.{ns}.{view}"),
    "GetHistory": Row(READER, "GET", SPELLED + "/history"),
    "RollBack": Row(EDITOR, "POST", SPELLED + "/rollback", {"to": "main"}),
    "ListFiles": Row(READER, "GET", SPELLED + "/files"),
    "GetSpace": Row(READER, "GET", SPELLED + "/space"),
    "PreviewRows": Row(READER, "GET", "/tables/lake.{empty_table.namespace}.empty/rows"),
    "CreateLink": Row(ADMIN, "POST", "/links", {"user": "{user.name}"}),
    "CheckData": Row(ADMIN, "GET", "/check"),
    "ListRoutes": Row(STRANGER, "GET", "/routes"),
    "WhoAmI": Row(STRANGER, "GET", "/whoami"),
    "ListUsers": Row(ADMIN, "GET", "/users"),
    "CreateUser": Row(ADMIN, "POST", "/users", {"name": "{new}"}),
    "GetUser": Row(ADMIN, "GET", "/users/{user.name}"),
    "DeleteUser": Row(ADMIN, "DELETE", "/users/{user.name}"),
    "DisableUser": Row(ADMIN, "POST", "/users/{user.name}/disable"),
    "EnableUser": Row(ADMIN, "POST", "/users/{user.name}/enable"),
    "ListRoles": Row(ADMIN, "GET", "/roles"),
    "CreateRole": Row(ADMIN, "POST", "/roles", {"name": "{new}"}),
    "GetRole": Row(ADMIN, "GET", "/roles/{role}"),
    "DeleteRole": Row(ADMIN, "DELETE", "/roles/{role}"),
    "AddRoleMember": Row(ADMIN, "PUT", "/roles/admins/members/{user.name}"),
    "RemoveRoleMember": Row(ADMIN, "DELETE", "/roles/{role}/members/{user.name}"),
    "ListKeys": Row(ADMIN, "GET", "/keys?user={user.name}"),
    "CreateKey": Row(ADMIN, "POST", "/keys", {"user": "{user.name}"}),
    "DeleteKey": Row(ADMIN, "DELETE", "/keys/{user.key.access_key_id}"),
    "ListGrants": Row(ADMIN, "GET", "/grants?on=lake"),
    "ExplainGrant": Row(ADMIN, "GET", "/grants/explain?privilege=select&on=lake&to={user.name}"),
    "AddGrant": Row(ADMIN, "POST", "/grants/add", GRANT),
    "RemoveGrant": Row(ADMIN, "POST", "/grants/remove", GRANT),
    "ReadAudit": Row(ADMIN, "GET", "/audit"),
    "ListTrash": Row(STRANGER, "GET", "/trash"),
    "RestoreFromTrash": Row(EDITOR, "POST", TRASHED + "/restore"),
    "FreeFromTrash": Row(EDITOR, "DELETE", TRASHED),
    "GetTableMaintenance": Row(READER, "GET", SPELLED + "/maintenance"),
    "ChangeTableMaintenance": Row(EDITOR, "PATCH", SPELLED + "/maintenance", {"expiry": False}),
    "GetBucketMaintenance": Row(READER, "GET", "/buckets/lake/maintenance"),
    "ChangeBucketMaintenance": Row(EDITOR, "PATCH", "/buckets/lake/maintenance", {"sweep": True}),
    "StartRun": Row(EDITOR, "POST", SPELLED + "/runs", {"job": "expiry", "dryRun": True}),
    "GetRun": Row(READER, "GET", "/runs/{run}"),
}

ARN = "arn%3Aaws%3As3tables%3Aus-east-1%3A000000000000%3Abucket%2F"
LAKE, TABLE_ARN = ARN + "lake", ARN + "lake%2Ftable%2F{table.metadata[table-uuid]}"
B, N, T = "/buckets/" + LAKE, "/namespaces/" + LAKE, "/tables/" + LAKE + "/{table.namespace}/t"
OF_LAKE, OF_TABLE = "?tableBucketARN=" + LAKE, "?tableArn=" + TABLE_ARN
POINTER = {"versionToken": "{pointer[versionToken]}", "metadataLocation": "{pointer[metadataLocation]}"}
ENABLED = {"value": {"status": "enabled"}}
STANDARD = {"storageClassConfiguration": {"storageClass": "STANDARD"}}
S3TABLES = {
    "CreateTableBucket": Row(ADMIN, "PUT", "/buckets", {"name": "{new}"}),
    "ListTableBuckets": Row(STRANGER, "GET", "/buckets"),
    "GetTableBucket": Row(READER, "GET", B),
    "DeleteTableBucket": Row(ADMIN, "DELETE", B, status=400),
    "CreateNamespace": Row(EDITOR, "PUT", N, {"namespace": ["{new}"]}),
    "ListNamespaces": Row(READER, "GET", N),
    "GetNamespace": Row(READER, "GET", N + "/{ns}"),
    "DeleteNamespace": Row(EDITOR, "DELETE", N + "/{ns}"),
    "CreateTable": Row(EDITOR, "PUT", "/tables/" + LAKE + "/{ns}", {"name": "{new}", "format": "ICEBERG"}),
    "ListTables": Row(READER, "GET", "/tables/" + LAKE),
    "GetTable": Row(READER, "GET", "/get-table" + OF_TABLE),
    "DeleteTable": Row(EDITOR, "DELETE", T),
    "RenameTable": Row(EDITOR, "PUT", T + "/rename", {"newName": "{new}"}),
    "GetTableMetadataLocation": Row(READER, "GET", T + "/metadata-location"),
    "UpdateTableMetadataLocation": Row(EDITOR, "PUT", T + "/metadata-location", POINTER),
    "TagResource": Row(EDITOR, "POST", "/tag/" + TABLE_ARN, {"tags": {"a": "b"}}),
    "UntagResource": Row(EDITOR, "DELETE", "/tag/" + LAKE + "?tagKeys=a"),
    "ListTagsForResource": Row(READER, "GET", "/tag/" + LAKE),
    "GetTableBucketMaintenanceConfiguration": Row(READER, "GET", B + "/maintenance"),
    "PutTableBucketMaintenanceConfiguration": Row(
        EDITOR, "PUT", B + "/maintenance/icebergUnreferencedFileRemoval", ENABLED
    ),
    "GetTableMaintenanceConfiguration": Row(READER, "GET", T + "/maintenance"),
    "PutTableMaintenanceConfiguration": Row(EDITOR, "PUT", T + "/maintenance/icebergCompaction", ENABLED),
    "GetTableMaintenanceJobStatus": Row(READER, "GET", T + "/maintenance-job-status"),
    "PutTableBucketStorageClass": Row(EDITOR, "PUT", B + "/storage-class", STANDARD),
    "GetTableBucketStorageClass": Row(READER, "GET", B + "/storage-class"),
    "GetTableStorageClass": Row(READER, "GET", T + "/storage-class"),
    "GetTableReplicationStatus": Row(READER, "GET", "/replication-status" + OF_TABLE),
    "GetTableRecordExpirationConfiguration": Row(READER, "GET", "/table-record-expiration" + OF_TABLE),
    "GetTableRecordExpirationJobStatus": Row(READER, "GET", "/table-record-expiration-job-status" + OF_TABLE),
    # What Nilas lacks.
    "GetTableEncryption": Row(READER, "GET", T + "/encryption", status=404),
    "GetTableBucketLogging": Row(READER, "GET", B + "/logging", status=404),
    "PutTableBucketLogging": Row(STRANGER, "PUT", B + "/logging", status=405),
    "DisassociateTableReplication": Row(READER, "PUT", "/table-replication/disassociate" + OF_TABLE, status=404),
    "PutTableRecordExpirationConfiguration": Row(STRANGER, "PUT", "/table-record-expiration", status=405),
    "ListStorageLensConfigurations": Row(STRANGER, "GET", "/storagelens", status=405),
    "GetTableMigration": Row(STRANGER, "GET", "/get-table-migration", status=405),
    "ListTableMigrations": Row(STRANGER, "GET", "/list-table-migrations", status=405),
    "PutRows": Row(STRANGER, "POST", "/tables/rows", status=405),
    "GetChannel": Row(STRANGER, "GET", "/tables/channel", status=405),
}
for feature, target in {
    "TableBucketPolicy": B + "/policy",
    "TableBucketEncryption": B + "/encryption",
    "TableBucketMetricsConfiguration": B + "/metrics",
    "TableBucketReplication": "/table-bucket-replication" + OF_LAKE,
    "TablePolicy": T + "/policy",
    "TableReplication": "/table-replication" + OF_TABLE,
}.items():
    S3TABLES["Put" + feature] = Row(STRANGER, "PUT", target, status=405)
    S3TABLES |= {verb + feature: Row(READER, verb.upper(), target, status=404) for verb in ("Get", "Delete")}
for verb in ("Put", "Get", "Delete"):
    S3TABLES[verb + "StorageLensConfiguration"] = Row(STRANGER, verb.upper(), "/storagelens/id", status=405)
for verb in ("Start", "Sync", "Update", "Complete"):
    S3TABLES[verb + "TableMigration"] = Row(STRANGER, "POST", f"/{verb.lower()}-table-migration", status=405)

# By the server's name for each protocol: its prefix, its signing name and its rows.
PROTOCOLS = {
    "iceberg": ("/iceberg/v1", "s3tables", ICEBERG),
    "oauth": ("/iceberg/v1", "s3tables", OAUTH),
    "s3": ("", "s3", S3),
    "sts": ("", "sts", STS),
    "s3tables": ("", "s3tables", S3TABLES),
    "nilas": ("/nilas/v1", "s3tables", NILAS),
    "sign-in": ("/nilas/v1", "s3tables", {"RedeemLink": Row(STRANGER, "POST", "/sign-in", {"code": "{link_code}"})}),
    "metrics": ("", "s3tables", {"GetMetrics": Row(STRANGER, "GET", "/metrics")}),
}

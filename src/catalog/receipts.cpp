#include "catalog/receipts.h"

#include "base/error.h"

namespace nilas::catalog {

std::optional<Receipt> find_receipt(Catalog& catalog, const ReceiptKey& key) {
  return catalog.store.read([&](sql::Session& session) {
    return session.one(
        "SELECT fingerprint, refusal_status, result FROM receipts WHERE principal = ?1 AND request_key = ?2",
        {key.user_id, key.key}, [](sql::Row& row) { return Receipt{row.text(), row.optional_integer(), row.text()}; });
  });
}

void store_receipt(sql::Session& session, const ReceiptKey& key, const Receipt& receipt) {
  if (session.count("INSERT INTO receipts VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO NOTHING",
                    {key.user_id, key.key, receipt.fingerprint, receipt.refusal_status, receipt.result, now_ms()}) ==
      0) {
    fail(ErrorKind::already_exists, "A request with this Idempotency-Key has ended already");
  }
}

void expire_receipts(Catalog& catalog) {
  constexpr std::int64_t rows_per_transaction = 2000;
  for (std::int64_t removed = rows_per_transaction; removed == rows_per_transaction;) {
    catalog.store.write(
        [&](sql::Session& session) {
          removed = session.count(
              "DELETE FROM receipts WHERE (principal, request_key) IN "
              "(SELECT principal, request_key FROM receipts WHERE created_ms < ?1 LIMIT ?2)",
              {now_ms() - (2 * receipt_lifetime_ms), rows_per_transaction});
        },
        storage::Durability::lazy);
  }
}

}  // namespace nilas::catalog

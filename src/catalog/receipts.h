#pragma once

#include "catalog/catalog.h"

/// How requests that carried an idempotency key ended, so that a repeat gets the same answer and has no effect.
namespace nilas::catalog {

/// What clients are promised; a receipt is kept for twice as long.
inline constexpr std::int64_t receipt_lifetime_ms = 12 * hour_ms;

/// Each user has keys of its own.
struct ReceiptKey {
  std::string user_id;
  std::string key;
};

struct Receipt {
  /// Tells a repeat from another request under the same key.
  std::string fingerprint;
  /// Set when the request was refused, and then `result` is the reply.
  std::optional<std::int64_t> refusal_status;
  std::string result;
};

std::optional<Receipt> find_receipt(Catalog& catalog, const ReceiptKey& key);
/// A step of the change's own transaction. Throws `already_exists` when the request has ended before.
void store_receipt(sql::Session& session, const ReceiptKey& key, const Receipt& receipt);
void expire_receipts(Catalog& catalog);

}  // namespace nilas::catalog

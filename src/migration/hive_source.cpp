#include <thrift/TApplicationException.h>
#include <thrift/TOutput.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>
#include <thrift_gen/Metastore.h>

#include "base/text.h"
#include "migration/source.h"

namespace nilas::migration {
namespace {

namespace wire = api::hive::wire;
namespace thrift = apache::thrift;

constexpr int usual_port = 9083;
constexpr int metastore_patience_ms = 120'000;

class HiveSource final : public Source {
 public:
  explicit HiveSource(const SourceOptions& options) : options_(options) {
    const std::string authority =
        iceberg::without_trailing_slashes(options.address.substr(options.address.find("//") + 2));
    const std::size_t colon = authority.ends_with(']') ? std::string::npos : authority.rfind(':');
    host_ = authority.substr(0, colon);
    std::erase_if(host_, [](char c) { return c == '[' || c == ']'; });
    const std::int64_t port =
        colon == std::string::npos ? usual_port : parse_integer(authority.substr(colon + 1)).value_or(0);
    if (port < 1 || port > UINT16_MAX)
      refuse("A metastore's address is like thrift://HOST:9083, not {}. Name the table with --source-table.",
             options.address);
    port_ = static_cast<int>(port);
    thrift::GlobalOutput.setOutputFunction([](const char*) {});
  }

  std::vector<std::string> list(const catalog::Levels& space, std::vector<std::string>& others) override {
    std::vector<std::string> tables;
    with_client([&](wire::MetastoreClient& client) {
      wire::Database database;
      client.get_database(database, join(space, "."));
      std::vector<std::string> names;
      client.get_all_tables(names, database.name);
      for (std::string& name : names)
        (metadata_location(client, database.name, name).empty() ? others : tables).push_back(std::move(name));
    });
    return tables;
  }

  SourceTable load(const catalog::Levels& space, const std::string& name) override {
    std::string location;
    with_client([&](wire::MetastoreClient& client) { location = metadata_location(client, join(space, "."), name); });
    if (location.empty())
      refuse(
          "{}.{} is not an Iceberg table. Convert it first, as with Iceberg's Spark procedure 'migrate' or 'snapshot'.",
          join(space, "."), name);
    return read_table_at(location, options_.storage);
  }

 private:
  /// Empty for anything but an Iceberg table.
  static std::string metadata_location(wire::MetastoreClient& client, const std::string& database,
                                       const std::string& name) {
    wire::TableRequest request;
    std::tie(request.database, request.name) = std::tie(database, name);
    wire::TableReply reply;
    try {
      client.get_table_req(reply, request);
    } catch (const wire::Failure& failure) {
      // Hive hides its transactional tables from a client that does not claim to handle them.
      if (!failure.message.contains("capabilit")) throw;
    }
    return equals_ignoring_case(reply.table.parameters["table_type"], "iceberg")
               ? reply.table.parameters["metadata_location"]
               : "";
  }

  /// A connection for each use, since a copy may take hours.
  void with_client(const std::function<void(wire::MetastoreClient&)>& use) {
    try {
      const auto socket = std::make_shared<thrift::transport::TSocket>(host_, port_);
      socket->setConnTimeout(metastore_patience_ms);
      socket->setRecvTimeout(metastore_patience_ms);
      const auto transport = std::make_shared<thrift::transport::TBufferedTransport>(socket);
      transport->open();
      wire::MetastoreClient client(std::make_shared<thrift::protocol::TBinaryProtocol>(transport));
      use(client);
    } catch (const wire::NoSuchObject& error) {
      fail(ErrorKind::not_found, "The metastore at {} has no such table or database: {}", options_.address,
           error.message);
    } catch (const wire::Failure& error) {
      refuse("The metastore at {} refused: {}", options_.address, error.message);
    } catch (const thrift::TException& error) {
      refuse("No answer from the metastore at {}: {}. It must be Hive 2.3 or later, without Kerberos or TLS.",
             options_.address, error.what());
    }
  }

  SourceOptions options_;
  std::string host_;
  int port_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_metastore(const SourceOptions& options) {
  return std::make_unique<HiveSource>(options);
}

}  // namespace nilas::migration

#pragma once

#include "cli/client.h"

/// Calls to the S3 Tables API that several commands make.
namespace nilas::cli {

std::string arn_of(std::string_view bucket);

/// The items under `field`, of every page of a list.
json::array list_all(Client& client, std::string_view base, const std::vector<std::string>& segments,
                     std::string_view field, Parameters query = {});

/// The parts of `name`; with no name, the name of each bucket that the caller can see.
std::vector<std::vector<std::string>> places_within(Client& client, const std::optional<std::string>& name);

/// Reads options of the form NAME=VALUE.
StringMap parse_pairs(const Arguments& arguments, std::string_view option);
/// Prints NAME and VALUE in columns under `heading`, unless there are none.
void print_pairs(std::string_view heading, const json::value& pairs);

}  // namespace nilas::cli

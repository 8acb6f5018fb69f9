// Percent-encoding, for keys in URLs.
#pragma once

#include <cctype>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace rockslab {

inline void append_percent_encoded(std::string& text, std::string_view bytes) {
  for (const unsigned char byte : bytes) {
    if (std::isalnum(byte) || byte == '-' || byte == '.' || byte == '_') {
      text += static_cast<char>(byte);
    } else {
      text += {'%', "0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
    }
  }
}

// As in a query, where "+" is a space. Empty if an escape is malformed.
inline std::optional<std::string> percent_decoded(std::string_view text) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at] == '+' ? ' ' : text[at];
    if (text[at] == '%') {
      const std::string_view hex = text.substr(at + 1, 2);
      if (std::from_chars(hex.begin(), hex.end(), byte, 16).ptr != hex.begin() + 2) return {};
      at += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace rockslab

#include "http_client.h"

#include <poll.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "key_operation.h"
#include "percent.h"

namespace rockslab {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;

class HttpClient::Connection {
 public:
  explicit Connection(const Json& endpoint)
      : host_(endpoint.at("host")),
        port_(endpoint.at("port").dump()),
        before_key_(endpoint.at("before_key")),
        after_key_(endpoint.at("after_key").get<std::string>() + " HTTP/1.1\r\nHost: " +
                   endpoint.value("authority", host_ + ":" + port_) + "\r\n"),
        timeout_ns_(to_ns(endpoint.at("timeout_s"))) {
    connect("cannot connect to the service");
  }

  std::optional<Lane> lane;  // empty once it has nothing more to send

  bool busy() const { return parser_.has_value(); }
  int64_t start_ns() const { return start_ns_; }
  int64_t deadline_ns() const { return start_ns_ + timeout_ns_; }

  pollfd awaited() {
    const short events = sent_ < request_.size() ? POLLIN | POLLOUT : POLLIN;
    return {busy() ? socket_.native_handle() : -1, events, 0};
  }

  // Writes out the lane's next request ahead of its time, or ends the lane.
  void prepare() {
    if (!lane->prepare()) return lane.reset();
    const auto [key, value] = operation().first_entry();
    request_ = !operation().writes() ? "GET " : value.data ? "PUT " : "DELETE ";
    request_ += before_key_;
    append_percent_encoded(request_, view(key));
    request_ += after_key_;
    if (value.data) request_ += "Content-Length: " + std::to_string(value.size) + "\r\n";
    request_ += "\r\n";
    if (value.data) request_ += view(value);
  }

  void start() {
    parser_.emplace();
    parser_->eager(true);
    parser_->body_limit(boost::none);
    sent_ = 0;
    start_ns_ = Clock::now_ns();
    send();
  }

  // Takes what poll() found. Gives the request's status once it has one.
  std::optional<int> advance(short found, int64_t now_ns) {
    if (found & POLLOUT) send();
    if (found & ~POLLOUT) receive();
    if (parser_->is_done()) return status_of(parser_->get());
    if (broken_) return RL_BUSY;
    if (now_ns >= deadline_ns()) return kTimedOut;
    return {};
  }

  // Call once the outcome is recorded.
  void finish() {
    if (!parser_->is_done() || !parser_->keep_alive() || broken_ || sent_ < request_.size()) {
      connect("the service has stopped in mid-trial");
    }
    parser_.reset();
    prepare();
  }

 private:
  KeyOperation& operation() const { return static_cast<KeyOperation&>(lane->operation()); }

  void connect(const char* on_failure) {
    boost::system::error_code error;
    const auto addresses = tcp::resolver(context()).resolve(host_, port_, error);
    socket_ = tcp::socket(context());
    if (!error) asio::connect(socket_, addresses, error);
    if (error) fail(on_failure + (" (" + host_ + ":" + port_ + ": " + error.message() + ")"));
    socket_.set_option(tcp::no_delay(true));
    socket_.non_blocking(true);
    received_.clear();
    broken_ = false;
  }

  void send() {
    boost::system::error_code error;
    sent_ += socket_.write_some(asio::buffer(request_) + sent_, error);
    broken_ |= error && error != asio::error::would_block;
  }

  void receive() {
    boost::system::error_code error;
    received_.commit(socket_.read_some(received_.prepare(64 << 10), error));
    if (error == asio::error::would_block) return;
    broken_ |= error.failed();
    if (error == asio::error::eof && parser_->got_some()) return parser_->put_eof(error);
    while (!error && received_.size() > 0 && !parser_->is_done()) {
      received_.consume(parser_->put(received_.data(), error));
    }
    broken_ |= error && error != http::error::need_more;
  }

  int status_of(const http::response<http::string_body>& response) {
    const bool success =
        http::to_status_class(response.result_int()) == http::status_class::successful;
    if (operation().writes()) return success ? RL_OK : RL_BUSY;
    const std::string& body = response.body();
    operation().set_value(success ? rl_bytes{body.data(), body.size()} : rl_bytes{});
    return success ? RL_OK : response.result() == http::status::not_found ? RL_MISS : RL_BUSY;
  }

  static asio::io_context& context() {
    static asio::io_context never_run;  // the sockets are polled directly
    return never_run;
  }

  std::string host_;
  std::string port_;
  std::string before_key_;
  std::string after_key_;
  int64_t timeout_ns_;
  tcp::socket socket_{context()};
  bool broken_ = false;

  std::string request_;
  size_t sent_ = 0;
  int64_t start_ns_ = 0;
  boost::beast::flat_buffer received_;
  std::optional<http::response_parser<http::string_body>> parser_;
};

HttpClient::HttpClient(Group& group, const Subject& subject, uint64_t thread)
    : group_(group), subject_(subject), thread_(thread) {
  const uint64_t threads = group.spec.at("threads");
  for (uint64_t number = thread; number < group.lanes(); number += threads) {
    connections_.push_back(std::make_unique<Connection>(subject.endpoint));
  }
}

HttpClient::~HttpClient() = default;

void HttpClient::run(const Stretch& stretch, Recorder& recorder, Session& session) {
  const uint64_t threads = group_.spec.at("threads");
  for (size_t at = 0; at < connections_.size(); ++at) {
    connections_[at]->lane.emplace(group_, subject_, stretch, thread_ + at * threads);
    connections_[at]->prepare();
  }

  std::vector<pollfd> awaited(connections_.size());
  while (true) {
    // Sends what is due, and finds out how long there is nothing to do.
    int64_t rest_ns = kNever;
    for (size_t at = 0; at < connections_.size(); ++at) {
      Connection& connection = *connections_[at];
      if (connection.lane && !connection.busy()) {
        const auto& pacer = connection.lane->pacer();
        const int64_t now_ns = Clock::now_ns();
        if (stretch.is_over(now_ns)) {
          connection.lane->operation().abandon(session);
          connection.lane.reset();
        } else if (!pacer || now_ns >= pacer->due_ns()) {
          connection.start();
        } else {
          rest_ns = std::min(rest_ns, pacer->rest_ns(stretch.end_ns));
        }
      }
      if (connection.busy())
        rest_ns = std::min(rest_ns, connection.deadline_ns() - Clock::now_ns());
      awaited[at] = connection.awaited();
    }
    if (rest_ns == kNever) return;

    rest_ns = std::max<int64_t>(rest_ns, 0);
    const timespec timeout{rest_ns / 1'000'000'000, rest_ns % 1'000'000'000};
    ppoll(awaited.data(), awaited.size(), &timeout, nullptr);

    const int64_t now_ns = Clock::now_ns();
    for (size_t at = 0; at < connections_.size(); ++at) {
      Connection& connection = *connections_[at];
      if (!connection.busy()) continue;
      if (const auto status = connection.advance(awaited[at].revents, now_ns)) {
        recorder.record(*connection.lane, *status, connection.start_ns(), Clock::now_ns());
        connection.finish();
      }
    }
  }
}

}  // namespace rockslab

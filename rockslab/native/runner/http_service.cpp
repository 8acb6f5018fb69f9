#include "http_service.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <deque>
#include <ranges>
#include <thread>

#include "percent.h"

// GCC wrongly pairs Asio's allocator for coroutine frames with the global operator new.
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"

namespace rockslab {
namespace service {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using Request = http::request<http::string_body>;
using Response = http::response<http::string_body>;

// Each thread has its own connections and its own session, and calls the engine directly.
struct Thread {
  bool seek;
  uint64_t body_limit;
  Session* session = nullptr;
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
};

std::optional<std::string> id_in(std::string_view query) {
  for (const auto part : std::views::split(query, '&')) {
    const std::string_view parameter(part.begin(), part.end());
    if (parameter.starts_with("id=")) return percent_decoded(parameter.substr(3));
  }
  return {};
}

int look_up(Thread& thread, rl_bytes key, rl_bytes& value) {
  if (!thread.seek) return thread.session->get(key, value);
  rl_scan_request scan{};
  scan.start = key;
  scan.limit = 1;
  const int status = thread.session->scan(scan);
  value = scan.first.value;
  if (status != RL_OK) return status;
  return scan.entries > 0 && view(scan.first.key) == view(key) ? RL_OK : RL_MISS;
}

// It keeps a frame of its own, so that a profile can tell storage from the rest of a request.
[[gnu::noipa]] http::status use_storage(Thread& thread, const Request& request, rl_bytes key,
                                        std::string& body) {
  const http::verb method = request.method();
  rl_bytes value{};
  if (method == http::verb::put) value = {request.body().data(), request.body().size()};
  const rl_entry entry{key, value};
  const int status =
      method == http::verb::get ? look_up(thread, key, value) : thread.session->write({&entry, 1});
  if (status == RL_MISS) return http::status::not_found;
  if (status == RL_BUSY) return http::status::service_unavailable;
  if (method == http::verb::put) return http::status::created;
  if (method == http::verb::delete_) return http::status::accepted;
  body = view(value);
  return http::status::ok;
}

http::status answer(Thread& thread, const Request& request, std::string& body) {
  const std::string_view target = request.target();
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/v0/status") return http::status::ok;
  const auto id = id_in(target.substr(std::min(path.size() + 1, target.size())));
  if (path != "/v0/entity" || !id || id->empty()) return http::status::bad_request;
  const http::verb method = request.method();
  if (method != http::verb::get && method != http::verb::put && method != http::verb::delete_) {
    return http::status::method_not_allowed;
  }
  try {
    return use_storage(thread, request, {id->data(), id->size()}, body);
  } catch (const std::exception& error) {
    body = error.what();
    return http::status::internal_server_error;
  }
}

http::status refusal_for(boost::system::error_code error) {
  if (error == http::error::body_limit) return http::status::payload_too_large;
  if (error == http::error::header_limit) return http::status::request_header_fields_too_large;
  return http::status::bad_request;
}

// A socket error ends the coroutine, and with it this one connection.
asio::awaitable<void> converse(Thread& thread, tcp::socket socket) {
  socket.set_option(tcp::no_delay(true));
  boost::beast::flat_buffer buffer;
  boost::system::error_code error;
  const auto noting_errors = asio::redirect_error(asio::deferred, error);
  for (bool keep_alive = true; keep_alive;) {
    http::request_parser<http::string_body> parser;
    parser.body_limit(thread.body_limit);
    co_await http::async_read_header(socket, buffer, parser, noting_errors);
    if (error == http::error::end_of_stream) co_return;
    if (!error && parser.get()[http::field::expect] == "100-continue") {
      const http::response<http::empty_body> go_on(http::status::continue_, 11);
      co_await http::async_write(socket, go_on);
    }
    if (!error && !parser.is_done())
      co_await http::async_read(socket, buffer, parser, noting_errors);

    Response response;
    response.result(error ? refusal_for(error) : answer(thread, parser.get(), response.body()));
    keep_alive = !error && parser.keep_alive();
    if (!error) response.version(parser.get().version());
    response.keep_alive(keep_alive);
    response.prepare_payload();
    co_await http::async_write(socket, response);
  }
  // Closing with input unread would reset the connection before the client has read its answer.
  socket.shutdown(tcp::socket::shutdown_send);
  while (true) co_await socket.async_read_some(buffer.prepare(64 << 10));
}

asio::awaitable<void> accept(tcp::acceptor& acceptor, std::deque<Thread>& threads) {
  for (size_t turn = 0;; ++turn) {
    Thread& thread = threads[turn % threads.size()];
    boost::system::error_code error;
    tcp::socket socket(thread.context);
    co_await acceptor.async_accept(socket, asio::redirect_error(asio::deferred, error));
    if (error) {  // out of file descriptors, until a connection closes
      asio::steady_timer pause(acceptor.get_executor(), std::chrono::milliseconds(10));
      co_await pause.async_wait();
    } else {
      asio::co_spawn(thread.context, converse(thread, std::move(socket)), asio::detached);
    }
  }
}

// It keeps a frame of its own, by which profiles tell the service's threads from the generator's.
[[gnu::noipa]] void serve(Thread& thread, const Database& database) {
  Session session(database);
  thread.session = &session;
  thread.context.run();
}

}  // namespace service

struct HttpService::State {
  std::deque<service::Thread> threads;
  std::optional<service::tcp::acceptor> acceptor;
  std::vector<std::jthread> running;
};

HttpService::HttpService(const Database& database, const Json& spec) : state_(new State) {
  using namespace service;
  for (int thread = 0; thread < spec.at("threads"); ++thread) {
    state_->threads.emplace_back(spec.at("lookup") == "seek", spec.at("body_limit"));
  }
  asio::io_context& first = state_->threads.front().context;
  try {
    state_->acceptor.emplace(first,
                             tcp::endpoint(asio::ip::address_v4::loopback(), spec.at("port")));
  } catch (const boost::system::system_error& error) {
    fail("cannot listen on port " + spec.at("port").dump() + ": " + error.code().message());
  }
  asio::co_spawn(first, accept(*state_->acceptor, state_->threads), asio::detached);
  for (Thread& thread : state_->threads) {
    state_->running.emplace_back([&] { serve(thread, database); });
  }
}

HttpService::~HttpService() {
  for (service::Thread& thread : state_->threads) thread.context.stop();
  state_->running.clear();
  state_->acceptor.reset();
  // The first thread's context holds a socket of another's, ready for the next connection.
  while (!state_->threads.empty()) state_->threads.pop_front();
}

uint16_t HttpService::port() const { return state_->acceptor->local_endpoint().port(); }

}  // namespace rockslab

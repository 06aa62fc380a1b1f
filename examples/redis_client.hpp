#pragma once
// The least of a Redis client, over hiredis. Every failure throws, which timed_get and timed_put
// count as an error.
#include <hiredis/hiredis.h>

#include <csignal>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

class redis_client {
public:
    redis_client(std::string host, int port) : host_{std::move(host)}, port_{port} {
        std::signal(SIGPIPE, SIG_IGN); // hiredis writes to sockets that the server may have closed.
    }

    std::optional<std::string> get(std::string const& key) {
        auto const reply = checked(redisCommand(connection(), "GET %b", key.data(), key.size()));
        if (reply->type == REDIS_REPLY_NIL) return std::nullopt;
        return std::string{reply->str, reply->len};
    }

    /// The entry expires after five minutes.
    void put(std::string const& key, std::string const& value) {
        checked(redisCommand(connection(), "SETEX %b 300 %b", key.data(), key.size(), value.data(),
                             value.size()));
    }

private:
    using reply_ptr = std::unique_ptr<redisReply, void (*)(void*)>;

    redisContext* connection() {
        if (context_ && context_->err == 0) return context_.get();
        timeval const limit{1, 0};
        context_.reset(redisConnectWithTimeout(host_.c_str(), port_, limit));
        if (!context_) throw std::bad_alloc{};
        if (context_->err != 0) fail(context_->errstr);
        redisSetTimeout(context_.get(), limit);
        return context_.get();
    }

    reply_ptr checked(void* raw) {
        reply_ptr reply{static_cast<redisReply*>(raw), freeReplyObject};
        if (!reply) fail(context_->errstr);
        if (reply->type == REDIS_REPLY_ERROR) fail(reply->str);
        return reply;
    }

    [[noreturn]] void fail(char const* cause) const {
        throw std::runtime_error{"cannot use Redis at " + host_ + ':' + std::to_string(port_) +
                                 ": " + cause};
    }

    std::string host_;
    int port_;
    std::unique_ptr<redisContext, void (*)(redisContext*)> context_{nullptr, redisFree};
};

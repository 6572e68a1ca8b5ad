/* HTTP and access. There are no cookies, so a browser adds nothing to a request that another site's page
 * makes, and such a page cannot know the token. Whatever changes the farm needs the token in a header. */
#include "coordinator/dashboard/dashboard.h"

#include <microhttpd.h>
#include <netdb.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "coordinator/dashboard/api.h"
#include "coordinator/dashboard/page.h"
#include "coordinator/port/keys.h"

/* A browser opens up to six connections, so this serves dozens. An open page is never idle for so long. */
enum { MAX_CONNECTIONS = 512, IDLE_SECONDS = 15 };

struct Dashboard {
    struct MHD_Daemon *server;
    char address[ADDRESS_SIZE];
    char *key_path;
    struct stat key_file; /* as it was when the token was made */
    HashText token;
    Page page;
    Api api;
};

HashText dashboard_token(const FarmKey *admin_key) {
    static const uint8_t purpose[] = "sheaf dashboard token";
    Hash token;
    crypto_generichash(token.bytes, sizeof token.bytes, purpose, sizeof purpose, admin_key->secret_key,
                       sizeof admin_key->secret_key);
    return hash_text(&token);
}

char *dashboard_url(const FarmKey *admin_key, const char *address, Error *error) {
    Address http, farm;
    if (!address_parse(address, &http, error) || !address_parse(admin_key->address, &farm, error))
        return NULL;
    farm.port = http.port;
    char text[ADDRESS_SIZE];
    address_format(address_is_wildcard(&http) ? &farm : &http, text);
    return string_format("http://%s/?token=%s", text, dashboard_token(admin_key).text);
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static const char *parameter(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
}

/* The key's file is looked at each time, so that replacing it replaces the token at once. */
static bool refresh_token(Dashboard *dashboard) {
    struct stat file;
    const struct stat *known = &dashboard->key_file;
    if (stat(dashboard->key_path, &file) != 0)
        return false;
    if (dashboard->token.text[0] && file.st_ino == known->st_ino &&
        file.st_ctim.tv_sec == known->st_ctim.tv_sec && file.st_ctim.tv_nsec == known->st_ctim.tv_nsec)
        return true;
    FarmKey key;
    if (!farm_key_read(dashboard->key_path, &key, &(Error){0}))
        return false;
    dashboard->token = dashboard_token(&key);
    dashboard->key_file = file;
    return true;
}

static bool shows_token(Dashboard *dashboard, struct MHD_Connection *connection, bool post) {
    const char *scheme = "Bearer ", *authorization = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    const char *shown = post ? NULL : parameter(connection, "token");
    if (authorization && strncasecmp(authorization, scheme, strlen(scheme)) == 0)
        shown = authorization + strlen(scheme);
    return shown && strlen(shown) == 2 * HASH_SIZE && refresh_token(dashboard) &&
           sodium_memcmp(shown, dashboard->token.text, 2 * HASH_SIZE) == 0;
}

static Reply answer(Dashboard *dashboard, struct MHD_Connection *connection, const char *method,
                    const char *path) {
    bool post = strcmp(method, MHD_HTTP_METHOD_POST) == 0;
    if (strcmp(path, HEALTH_PATH) != 0 && !shows_token(dashboard, connection, post))
        return reply_failure(MHD_HTTP_UNAUTHORIZED,
                             "this needs the farm's token: `sheaf dashboard` prints the address");
    if (!post && strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return reply_failure(MHD_HTTP_METHOD_NOT_ALLOWED, "use GET or POST");
    if (!post && strcmp(path, "/") == 0)
        return reply_text("text/html; charset=utf-8", string_copy(dashboard->page.html));
    Request request = {post, path, parameter(connection, "frame"), parameter(connection, "side"),
                       parameter(connection, "value")};
    return api_answer(&dashboard->api, &request);
}

static enum MHD_Result send_reply(const Dashboard *dashboard, struct MHD_Connection *connection,
                                  Reply reply) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(reply.size, reply.body, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        free(reply.body);
        return MHD_NO;
    }
    const char *const headers[][2] = {
        {"Content-Type", reply.type},       {"Content-Security-Policy", dashboard->page.policy},
        {"Cache-Control", "no-store"},      {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"}, {"X-Content-Type-Options", "nosniff"},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (reply.status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    enum MHD_Result result = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

/* Called when the headers have come, and again when the request is whole. An answer to the first call closes
 * the connection without reading on. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body, size_t *body_size,
                              void **seen) {
    (void)version, (void)body, (void)body_size;
    if (*seen)
        return send_reply(context, connection, answer(context, connection, method, path));
    *seen = connection;
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if ((length && strcmp(length, "0") != 0) || header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return send_reply(context, connection, reply_failure(MHD_HTTP_BAD_REQUEST, "no route takes a body"));
    return MHD_YES;
}

/* Gives the socket, or -1, and sets the port where it was 0. */
static int open_port(Address *address, Error *error) {
    char port[NI_MAXSERV];
    snprintf(port, sizeof port, "%u", address->port);
    struct addrinfo *found, hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    int failure = getaddrinfo(strcmp(address->host, "*") == 0 ? NULL : address->host, port, &hints, &found);
    if (failure) {
        error_set(error, ERROR_INPUT, "%s", gai_strerror(failure));
        return -1;
    }
    int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, found->ai_addr, found->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, found->ai_addr, &found->ai_addrlen) == 0) {
        getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, port, sizeof port, NI_NUMERICSERV);
        address->port = strtoul(port, NULL, 10);
    } else {
        error_from_errno(error, ERROR_FAILED, "cannot listen");
        if (listener >= 0)
            close(listener);
        listener = -1;
    }
    freeaddrinfo(found);
    return listener;
}

Dashboard *dashboard_start(Coordinator *coordinator, const char *folder, const char *listen, Error *error) {
    Address address;
    int listener = address_parse(listen, &address, error) ? open_port(&address, error) : -1;
    if (listener < 0) {
        error_prefix(error, "the dashboard at %s", listen);
        return NULL;
    }
    Dashboard *dashboard = NEW(Dashboard);
    address_format(&address, dashboard->address);
    dashboard->key_path = key_secret_path(folder, ROLE_ADMIN);
    dashboard->page = page_assemble();
    dashboard->api.coordinator = coordinator;
    dashboard->server =
        MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, handle, dashboard,
                         MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
                         MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (dashboard->server)
        return dashboard;
    error_from_errno(error, ERROR_FAILED, "the dashboard at %s cannot start", listen);
    dashboard_stop(dashboard);
    return NULL;
}

void dashboard_stop(Dashboard *dashboard) {
    if (!dashboard)
        return;
    if (dashboard->server)
        MHD_stop_daemon(dashboard->server);
    reply_cache_clear(&dashboard->api.cache);
    free(dashboard->page.html);
    free(dashboard->page.policy);
    free(dashboard->key_path);
    free(dashboard);
}

const char *dashboard_address(const Dashboard *dashboard) {
    return dashboard->address;
}

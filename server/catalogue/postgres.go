package catalogue

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// The codes of PostgreSQL's errors that have an explanation of their own.
const (
	codeDiskFull    = "53100"
	codeLockTimeout = "55P03"
)

// ErrDatabaseInUse is the error for a database that another server has.
var ErrDatabaseInUse = errors.New("another server is using this database")

var errAddress = errors.New("write the database as postgres://USER@HOST:PORT/NAME, with any special character percent-encoded")

// An Address leads to a PostgreSQL database. It prints without its password.
type Address struct {
	config *pgx.ConnConfig
	// ShowsPassword says that the password was in the URL, rather than in a file or the environment.
	ShowsPassword bool
}

// ParseAddress reads a URL, and fills it in from PostgreSQL's usual files and variables. No error quotes the URL.
func ParseAddress(address string) (*Address, error) {
	u, err := url.Parse(address)
	// A password with a bare @, /, ? or # would pass for a part of the names, which messages do have.
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" || u.Opaque != "" ||
		strings.Count(address, "@") > 1 || strings.Contains(address, "@") && u.User == nil {
		return nil, errAddress
	}
	config, err := pgx.ParseConfig(address)
	if missing, isFile := errors.AsType[*fs.PathError](err); isFile {
		return nil, missing
	} else if err != nil {
		return nil, errors.New("the database’s URL, or a PG variable in the environment, has a setting that is not valid")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectPatience)
	if config.ValidateConnect == nil {
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	_, hasPassword := u.User.Password()
	return &Address{config, hasPassword || u.Query().Has("password")}, nil
}

// Name returns that of the database.
func (a *Address) Name() string { return cmp.Or(a.config.Database, a.config.User) }

func (a *Address) String() string {
	u, port := url.URL{Scheme: "postgres", User: url.User(a.config.User), Path: "/" + a.Name()}, strconv.Itoa(int(a.config.Port))
	if strings.HasPrefix(a.config.Host, "/") {
		u.RawQuery = "host=" + a.config.Host + "&port=" + port
	} else {
		u.Host = net.JoinHostPort(a.config.Host, port)
	}
	return u.String()
}

// session returns settings under a name that no other server has.
func (a *Address) session() pgx.ConnConfig {
	config := a.config.Copy()
	config.RuntimeParams["application_name"] = "cubist " + rand.Text()
	return *config
}

// claimPatience lets PostgreSQL notice that the previous server was killed.
var claimPatience = 3 * time.Second

// claim makes a new connection the only one that a server has to the catalogue, for as long as it lasts. So whatever an
// earlier one had begun is by then either committed or undone.
func claim(ctx context.Context, conn *pgx.Conn) error {
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" && encoding != "SQL_ASCII" {
		return fmt.Errorf("the database has the encoding %s; make one with createdb -E UTF8 -T template0", encoding)
	}
	// The keep-alives free the lock of a host that has died. This server's own earlier session it can end at once.
	_, err := conn.Exec(ctx, fmt.Sprintf(`
		SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE application_name = current_setting('application_name') AND usename = session_user AND pid <> pg_backend_pid();
		SET LOCAL lock_timeout = %d;
		SELECT pg_advisory_lock(hashtext('cubist'), hashtext(current_schema()))`, claimPatience.Milliseconds()))
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok && fault.Code == codeLockTimeout {
		return ErrDatabaseInUse
	}
	return err
}

// briefly keeps the last of the reasons that pgx gives, one for each attempt to connect.
func briefly(err error) error {
	fault, isConnecting := errors.AsType[*pgconn.ConnectError](err)
	if !isConnecting {
		return err
	}
	reasons := fault.Unwrap().Error()
	return errors.New("cannot connect: " + reasons[strings.LastIndexByte(reasons, '\n')+1:])
}

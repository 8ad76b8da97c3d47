// Package herdrtest is a strict fake of herdr, built from its documented commands. The server is in the test's process,
// and gives each pane a real shell on a pseudo-terminal. The `herdr` command is the test binary under that name.
package herdrtest

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
)

// reply is how a command ends.
type reply struct {
	Stdout, Stderr string
	Code           int
}

// RunIfCommand acts as `herdr`, and exits, if the test binary was started under that name. Call it first in TestMain.
func RunIfCommand() {
	if filepath.Base(os.Args[0]) != "herdr" {
		return
	}
	r, err := ask(os.Getenv("HERDR_SOCKET_PATH"), os.Args[1:])
	if err != nil {
		r = serverError("server_not_running", err.Error())
	}
	fmt.Fprint(os.Stdout, r.Stdout)
	fmt.Fprint(os.Stderr, r.Stderr)
	os.Exit(r.Code)
}

func ask(socket string, args []string) (r reply, err error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return r, err
	}
	defer conn.Close()
	if err := json.NewEncoder(conn).Encode(args); err != nil {
		return r, err
	}
	err = json.NewDecoder(conn).Decode(&r)
	return r, err
}

func serverError(code, message string) reply {
	raw, _ := json.Marshal(map[string]any{"id": "cli", "error": map[string]string{"code": code, "message": message}})
	return reply{Stderr: string(raw) + "\n", Code: 1}
}

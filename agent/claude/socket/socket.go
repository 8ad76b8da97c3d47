// Package socket writes to the socket that claude.Socket names.
package socket

import (
	"encoding/json"
	"errors"
	"net"
	"time"
)

// Send puts a message to a session, which wakes if it is idle. The model sees it as a teammate's, never as the
// user's approval. The client sends no acknowledgement.
func Send(path, content string) error {
	conn, err := net.DialTimeout("unix", path, 2*time.Second)
	if err != nil {
		return err
	}
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	return errors.Join(conn.SetDeadline(time.Now().Add(5*time.Second)), json.NewEncoder(conn).Encode(struct {
		Type    string  `json:"type"`
		Message message `json:"message"`
	}{"user", message{"user", content}}), conn.Close())
}

package main

import (
	"fmt"
	"net"
)

const endOfRequest = "\r\n\r\n"

var reply = []byte("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello")

// echo is the twin of EchoServer.java.
func echo() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	fmt.Println("listening on", listener.Addr().(*net.TCPAddr).Port)
	for {
		conn, err := listener.Accept()
		must(err)
		go answer(conn)
	}
}

func answer(conn net.Conn) {
	defer conn.Close()
	buffer := make([]byte, 512)
	matched := 0
	for {
		count, err := conn.Read(buffer)
		if err != nil {
			return
		}
		for _, b := range buffer[:count] {
			if b != endOfRequest[matched] {
				matched = 0
			} else if matched++; matched == len(endOfRequest) {
				matched = 0
				if _, err := conn.Write(reply); err != nil {
					return
				}
			}
		}
	}
}

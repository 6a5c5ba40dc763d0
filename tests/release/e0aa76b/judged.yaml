study: judged
swap: {logs: [logs/judged], labels: logs/votes.csv}

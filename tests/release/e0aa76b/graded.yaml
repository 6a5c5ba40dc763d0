study: graded
grid: {logs: [logs/graded]}
director: {logs: [logs/graded]}

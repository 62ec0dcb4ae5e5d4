from streamlab._program import main

main()

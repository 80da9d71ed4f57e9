from keras_sscls.commands import main

main()
